// The `file` sink: one file, one object in S3, or a folder of either.
#include <algorithm>

#include "format/bytes/characters.hpp"
#include "plan/formats/change_keys.hpp"
#include "plan/formats/formats.hpp"
#include "plan/logical/kind.hpp"
#include "plan/servers/s3_keys.hpp"
#include "plan/settings/files.hpp"
#include "sink/file_sink.hpp"
#include "sink/folder/folder_sink.hpp"
#include "sink/object_sink.hpp"

namespace swell {

namespace {

struct FileEncoding {
  const FormatKind& kind;
  OutputFormatPtr format;
  std::string extension;
  bool is_appendable;  // Any run of its rows may follow any other.
};

// With `format`, the path's extension says nothing.
FileEncoding read_encoding(const Setting& sink) {
  std::filesystem::path path = sink["format"] ? "" : sink["path"].text();
  if (!path.has_filename()) path = path.parent_path();
  const auto has = [&](const char* extension) {
    return equal_in_any_case(path.extension().string(), extension);
  };
  const Compression implied = has(".gz")    ? Compression::gzip
                              : has(".zst") ? Compression::zstd
                                            : Compression::none;
  if (implied != Compression::none) path.replace_extension();
  const FormatKind& kind = sink_format(sink, has(".tsv")      ? ".csv"
                                             : has(".arrows") ? ".arrow"
                                                              : path.extension().string());
  if (std::ranges::any_of(std::array{".xz", ".zip", ".xlsx", ".feather"}, has) ||
      (kind.is_columnar() && implied != Compression::none))
    sink["path"].refuse("a sink cannot write such a file; rename it, or set `format`");
  FileEncoding encoding{kind, output_format(sink, kind), has(".tsv") ? ".tsv" : "." + kind.name,
                        !kind.is_columnar()};
  const Compression compression = stated_compression(sink).value_or(implied);
  if (kind.is_columnar() || compression == Compression::none) return encoding;
  if (compression == Compression::snappy) sink["compression"].refuse("snappy is only for Parquet");
  return {kind, make_compressed_output(encoding.format, compression),
          encoding.extension + (compression == Compression::gzip ? ".gz" : ".zst"), false};
}

LogicalSink read_folder(const Setting& setting, const FileEncoding& encoding, bool query_is_live) {
  FolderOptions options{.path = setting["path"].file(),
                        .format = encoding.format,
                        .extension = encoding.extension,
                        .live = query_is_live,
                        .partition_by = setting["partition_by"].texts(),
                        .s3 = read_s3(setting)};
  if (const auto size = setting["roll"]["size"]) options.roll_bytes = size.size();
  if (const auto every = setting["roll"]["every"]) options.roll_every = every.duration();
  if (setting["delivery"] && setting["delivery"].text() != "exactly_once")
    setting["delivery"].refuse("a folder's rows show when it rolls; for sooner, lower roll.every");
  if (setting["changes"] && is_debezium(setting) && setting["partition_by"])
    setting["partition_by"].refuse("an update would be split between two folders");
  std::filesystem::path example = options.path;
  for (const std::string& column : options.partition_by) example /= column + "=0";
  return {.make = [options](bool) { return make_folder_sink(options); },
          .example_file = example / ("part-0" + options.extension)};
}

LogicalSink read_one_file(const Setting& setting, const FileEncoding& encoding,
                          bool query_is_live) {
  const std::filesystem::path path = setting["path"].file();
  const std::string delivery = setting["delivery"] ? setting["delivery"].text() : "";
  const auto make = [must_stage = delivery == "exactly_once",
                     options = FileOptions{path, encoding.format, query_is_live,
                                           delivery == "at_least_once"}](bool) {
    if (must_stage && (options.path.string().starts_with("/dev/std") ||
                       (exists(options.path) && !is_regular_file(options.path))))
      throw QueryError("delivery", "only a regular file can take each row exactly once");
    // Found out now, on the sink's own node, and not only once a live input has sent a row.
    if (const auto reason = why_unwritable(options.path))
      throw std::runtime_error("cannot write " + options.path.string() + ": " + *reason);
    return make_file_sink(options);
  };
  LogicalSink sink{.make = make, .files = {path}};
  if (!query_is_live) sink.files.emplace_back(path.string() + ".partial");
  return sink;
}

LogicalSink read_file_sink(const Setting& setting, bool query_is_live) {
  const std::filesystem::path path = setting["path"].file();
  const bool is_folder = path.native().ends_with('/');
  for (const char* key : {"partition_by", "roll"}) {
    if (setting[key] && !is_folder) setting[key].refuse("it is for a folder, whose path ends in /");
  }
  const FileEncoding encoding = read_encoding(setting);
  const S3Options s3 = read_s3(setting);
  LogicalSink sink = is_folder     ? read_folder(setting, encoding, query_is_live)
                     : is_s3(path) ? LogicalSink{[=](bool) {
                         return make_object_sink(S3Path::of(path), encoding.format, s3);
                       }}
                                   : read_one_file(setting, encoding, query_is_live);
  if (std::error_code ignored;
      !is_folder && (is_s3(path) || (!encoding.is_appendable && !is_fifo(path, ignored)))) {
    sink.why_written_once =
        "such a file cannot be added to; write a folder of them, with a path that ends in /";
    if (query_is_live) setting["path"].refuse("the query is live, and " + *sink.why_written_once);
  }
  sink.blocks = true;
  sink.writes_text = !encoding.kind.is_columnar();
  sink.modules = encoding.kind.modules();
  if (is_s3(path)) sink.modules.emplace_back(http_module_name);
  if (!is_s3(path)) sink.path = path;
  sink.needs_checkpoints = setting["delivery"] && setting["delivery"].text() == "exactly_once";
  sink.quotes_line_ends = encoding.kind.quotes_line_ends;
  sink.changes = read_written_changes(setting);
  return sink;
}

}  // namespace

SinkKind file_sink() {
  using namespace value;
  const ValueType roll = object(
      {{"size", size(1, size_t{64} << 30), "The most of one file's rows, before they are encoded"},
       {"every", duration(std::chrono::milliseconds(1)),
        "The longest that a row waits for its file"}});
  return {
      "file", "Writes a file, or a folder of them",
      Keys{input_key(),
           {"path", path(), "The file, or a folder with / at its end; here or in s3://", required},
           {"compression", choice(compression_names()),
            "By default, from the extension, or snappy for Parquet"},
           {"partition_by", some_texts(), "The columns of key=value folders"},
           {"roll", roll, "When a folder's files are written"},
           delivery_key()} +
          s3_keys() + sink_format_keys(),
      read_file_sink};
}

}  // namespace swell
