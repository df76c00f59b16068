// The `file` sink.
#include <algorithm>

#include "format/bytes/characters.hpp"
#include "plan/formats/change_keys.hpp"
#include "plan/formats/formats.hpp"
#include "plan/logical/kind.hpp"
#include "plan/settings/files.hpp"
#include "sink/file_sink.hpp"

namespace swell {

namespace {

void refuse_misleading_extension(const Setting& sink, const std::string& extension) {
  constexpr std::array unwritten{".tsv", ".gz", ".zst", ".xz", ".zip", ".xlsx", ".parquet"};
  const auto is_its = [&](const char* other) { return equal_in_any_case(extension, other); };
  if (sink["format"] || std::ranges::none_of(unwritten, is_its)) return;
  sink["path"].refuse("a sink writes plain CSV or JSON Lines, not " + extension +
                      "; rename it, or set `format`");
}

LogicalSink read_file_sink(const Setting& setting, bool query_is_live) {
  const std::filesystem::path path = setting["path"].file();
  refuse_misleading_extension(setting, path.extension());
  const FormatKind& format = sink_format(setting, path.extension());
  const std::string delivery = setting["delivery"] ? setting["delivery"].text() : "";
  const auto make = [must_stage = delivery == "exactly_once",
                     options = FileOptions{path, output_format(setting, format), query_is_live,
                                           delivery == "at_least_once"}](bool) {
    if (must_stage && (options.path.string().starts_with("/dev/std") ||
                       (exists(options.path) && !is_regular_file(options.path))))
      throw QueryError("delivery", "only a regular file can take each row exactly once");
    // Found out now, on the sink's own node, and not only once a live input has sent a row.
    if (const auto reason = why_unwritable(options.path))
      throw std::runtime_error("cannot write " + options.path.string() + ": " + *reason);
    return make_file_sink(options);
  };
  LogicalSink sink{.make = make,
                   .blocks = true,
                   .writes_text = true,
                   .path = path,
                   .files = {path},
                   .quotes_line_ends = format.quotes_line_ends,
                   .changes = read_written_changes(setting)};
  sink.needs_checkpoints = delivery == "exactly_once";
  if (!query_is_live) sink.files.emplace_back(path.string() + ".partial");
  return sink;
}

}  // namespace

SinkKind file_sink() {
  return {"file", "Writes a file",
          Keys{input_key(), {"path", value::path(), "The file", required}, delivery_key()} +
              sink_format_keys(),
          read_file_sink};
}

}  // namespace swell
