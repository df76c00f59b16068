#include "plan/sources/file.hpp"

#include "plan/formats/formats.hpp"
#include "plan/formats/reading_keys.hpp"
#include "plan/servers/s3_keys.hpp"
#include "source/core/conforming_scanner.hpp"
#include "source/file/file_source.hpp"

namespace swell {

namespace {

Keys file_keys() {
  using namespace value;
  return Keys{{"path", path(), "One file, a glob or a folder, here or in s3://", required},
              {"order", choice({"name", "natural", "any"}),
               "The order of a glob's files; `any` lets workers share them"},
              {"filename", text_or(text(), boolean()), "The name of a column for each row's file"},
              {"hive", boolean(), "Whether key=value folders are columns"}} +
         s3_keys() + reading_keys();
}

std::filesystem::path pattern_of(const Setting& path) {
  const std::filesystem::path given = path.file();
  std::error_code ignored;
  return !is_s3(given) && is_directory(given, ignored) ? given / "" : given;
}

PathOptions read_path_options(const Setting& source) {
  const Setting name = source["filename"];
  const bool is_plain = !source["changes"] && !source["follow"].is_true();
  if (source["hive"].is_true() && !is_plain)
    source["hive"].refuse("it is not for changes, nor for files that are followed");
  if (name && source["changes"])
    name.refuse("a delete may be in another file than its row; leave it out");
  PathOptions options{.start =
                          source["path"].file().native().size() - source["path"].text().size()};
  if (name && !name.is_false()) options.filename = name.is_text() ? name.text() : "filename";
  if (source.caller()) options.start_folder = source.caller()->folder;
  if (name.is_text() && name.text().empty()) name.expected("the name of a column");
  if (source["hive"].is_true()) options.hive = PathOptions::Hive::on;
  if (!source["hive"] && source.is_in_script() && is_plain)
    options.hive = PathOptions::Hive::if_there;
  return options;
}

std::optional<FollowOptions> read_follow(const Setting& source, const FormatKind* format) {
  const bool follows = source["follow"].is_true();
  if (source["start"] && !follows) source["start"].refuse("it is for a file that is followed");
  if (!follows) return std::nullopt;
  if (is_s3(source["path"].text())) source["follow"].refuse("S3 is read only once");
  if (format && format->is_columnar())
    source["follow"].refuse(format->title + " is read only once");
  if (source["records"]) source["follow"].refuse("a document with `records` is read only once");
  const bool starts_at_end = source["start"] && source["start"].text() == "end";
  if (starts_at_end && source["skip_lines"])
    source["skip_lines"].refuse("`start` skips those lines already");
  return FollowOptions{starts_at_end,
                       format && format->name == "csv" && !source["header"].is_false()};
}

LogicalSource read_file(const Setting& setting, uint32_t batch_rows, bool is_table) {
  const bool follows = setting["follow"].is_true();
  const std::filesystem::path path = pattern_of(setting["path"]);
  const bool is_set = is_s3(path) ? has_wildcard(path) : is_glob(path);
  const std::vector<std::filesystem::path> found =
      is_set && !is_s3(path) ? files_matching(path) : std::vector<std::filesystem::path>();
  const SourceTraits traits{.live = follows,
                            .skips_bad_rows = follows,
                            .is_table = is_table,
                            .example = found.empty() ? "" : found[0]};
  SourceReading reading = read_reading_keys(setting, traits, batch_rows);
  reading.options.paths = read_path_options(setting);
  const FormatKind* format =
      reading.options.format ? format_named(reading.options.format->name()) : nullptr;
  const std::string order = setting["order"] ? setting["order"].text() : "name";
  if (setting["order"] && !is_set && order != "any") setting["order"].refuse("it is for a glob");
  const FileSourceOptions files{order == "natural" ? FileOrder::natural : FileOrder::by_name,
                                read_follow(setting, format), read_s3(setting)};

  LogicalSource source = logical_source_of(reading, [path, files, is_table](ReadOptions options) {
    std::unique_ptr<Scanner> scanner = make_file_source(path, std::move(options), files);
    return is_table ? make_conforming_scanner(std::move(scanner)) : std::move(scanner);
  });
  source.has_splits = !follows && !is_table && !reading.changes &&
                      (is_set || (format && format->name == "parquet"));
  source.starts_at_end = files.follow && files.follow->starts_at_end;
  source.is_unordered = order == "any";
  source.why_single =
      "only a glob or Parquet that is read once, and has no changes, is shared among nodes";
  if (source.has_splits) source.why_single.reset();
  if (is_s3(path)) {
    source.modules.emplace_back(http_module_name);
    source.has_server = true;
    return source;
  }
  source.path = path;
  if (std::error_code ignored;
      path == "/dev/stdin" || is_fifo(path, ignored) || is_character_file(path, ignored))
    source.resuming = Resuming::loses_rows;
  source.files = {path};
  source.files.insert(source.files.end(), found.begin(), found.end());
  return source;
}

}  // namespace

SourceKind file_source() {
  return {"file", "Reads a file, or those of a glob",
          file_keys() + Keys{{"follow", value::boolean(),
                              "Reads the file as it grows, and through its rotations"},
                             {"start", value::choice({"beginning", "end"}),
                              "Where to start in the files that are there at the first start"}},
          [](const Setting& source, const NodeOptions& node) {
            return read_file(source, node.batch_rows, false);
          }};
}

ValueType table_type() {
  const ValueType follow =
      value::refused("a table is read once; to follow a file, make it a source and use a join");
  return value::object(Keys{{"type", value::choice({"file"}), "Optional"}, {"follow", follow, ""}} +
                       file_keys());
}

LogicalSource read_table(const Setting& table) try {
  return read_file(table, max_batch_rows, true);
} catch (const QueryError& error) {
  throw UsageError(error.at(table.label()));
}

}  // namespace swell
