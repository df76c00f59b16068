// The formats of logs: `lines`, `nginx`, `syslog` and `logfmt`.
#include "format/lines/lines_format.hpp"
#include "plan/formats/formats.hpp"

namespace swell {
namespace {

FormatKind log_format(const LinesOptions& options, const std::string& title) {
  return {.name = options.name,
          .title = title,
          .media_type = "",
          .source_keys = {},
          .sink_keys = {},
          .make = [options](const Setting&) { return make_lines_format(options); },
          .is_detected = options.is_recognised};
}

}  // namespace

FormatKind lines_format() {
  const auto make = [](const Setting& part) {
    return make_lines_format({"lines", part["pattern"] ? pattern_grammars(part["pattern"].text())
                                                       : make_whole_line_grammar});
  };
  return {.name = "lines",
          .title = "lines",
          .media_type = "text/plain; charset=utf-8",
          .source_keys = {{"pattern", value::text(),
                           "A regular expression, whose named groups are the columns"}},
          .sink_keys = {},
          .make = make,
          .is_detected = false};
}

FormatKind nginx_format() {
  return log_format({.name = "nginx", .make_grammar = make_nginx_grammar, .is_recognised = true},
                    "an access log");
}

FormatKind syslog_format() { return log_format({"syslog", make_syslog_grammar}, "syslog"); }

FormatKind logfmt_format() {
  return log_format(
      {.name = "logfmt", .make_grammar = make_logfmt_grammar, .names_columns_in_rows = true},
      "logfmt");
}

}  // namespace swell
