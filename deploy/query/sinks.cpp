// The `sinks` section of a query.

#include <strings.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "deploy/query/custom_parts.hpp"
#include "deploy/query/files.hpp"
#include "deploy/query/part_spec.hpp"
#include "format/csv/csv_format.hpp"
#include "format/json/json_format.hpp"
#include "sink/file_sink.hpp"
#include "sink/socket_sink.hpp"
#include "sink/stdout_sink.hpp"

namespace swell {
namespace {

FormatPtr read_format(const Setting& sink, bool csv_by_default) {
  const Setting format = sink["format"];
  const bool csv = format ? format.choice({"jsonl", "csv"}) == "csv" : csv_by_default;
  const bool spreadsheet = sink["spreadsheet"] && sink["spreadsheet"].boolean();
  if (spreadsheet && !csv) sink["spreadsheet"].refuse(R"(it is for CSV; set "format": "csv")");
  return csv ? make_csv_format({.spreadsheet = spreadsheet}) : make_json_format();
}

void read_stdout(PartSpec& spec, const SinkContext& context) {
  spec.setting.allow({"type", "node", "input", "format", "spreadsheet"});
  StdoutOptions options{read_format(spec.setting, false), context.shared_stdout};
  spec.facts.files = {"/dev/stdout"};
  spec.facts.writes_csv = options.format->name() == "csv";
  spec.make = MakeSink([=] { return make_stdout_sink(options); });
}

void read_file_sink(PartSpec& spec, const SinkContext& context) {
  spec.setting.allow({"type", "node", "input", "path", "format", "spreadsheet"});
  const std::filesystem::path path = spec.setting["path"].file();
  const auto is_named = [&path](const char* extension) {
    return strcasecmp(path.extension().c_str(), extension) == 0;
  };
  constexpr std::array other_formats{".tsv", ".gz", ".zst", ".xz", ".zip", ".xlsx", ".parquet"};
  if (!spec.setting["format"] && std::ranges::any_of(other_formats, is_named)) {
    spec.setting["path"].refuse("a sink writes plain CSV or JSON Lines, not " +
                                path.extension().string() + "; rename it, or set `format`");
  }
  FileOptions options{path, read_format(spec.setting, is_named(".csv")), context.live};
  spec.facts.files = {path};
  spec.facts.writes_csv = options.format->name() == "csv";
  if (!context.live) spec.facts.files.emplace_back(path.string() + ".partial");
  spec.make = MakeSink([=] {
    // Found out now, on the sink's own node, and not only once a live input has sent a row.
    if (const auto reason = why_unwritable(path)) {
      throw std::runtime_error("cannot write " + path.string() + ": " + *reason);
    }
    return make_file_sink(options);
  });
}

void read_socket_sink(PartSpec& spec) {
  spec.setting.allow({"type", "node", "input", "connect", "format", "spreadsheet"});
  SocketOptions options{spec.setting["connect"].address(), read_format(spec.setting, false)};
  spec.make = MakeSink([=] { return make_socket_sink(options); });
}

void read_measure(PartSpec& spec) {
  spec.setting.allow({"type", "node", "input"});
  const auto result = spec.facts.measurement = std::make_shared<Measurement>();
  spec.make = MakeSink([=] { return make_measure_sink(result, WallClock::of_system()); });
}

}  // namespace

PartSpec read_sink(const Setting& sink, const SinkContext& context) {
  PartSpec spec{.setting = sink, .facts = {.type = {}, .is_sink = true}, .inputs = {sink["input"]}};
  const auto type = read_type(Section::sinks, {"stdout", "file", "socket", "measure"}, spec);
  if (type == "stdout") read_stdout(spec, context);
  if (type == "file") read_file_sink(spec, context);
  if (type == "socket") read_socket_sink(spec);
  if (type == "measure") read_measure(spec);
  return spec;
}

}  // namespace swell
