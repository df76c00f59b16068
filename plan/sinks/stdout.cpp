// The `stdout` sink.
#include <sys/ioctl.h>
#include <unistd.h>

#include "format/table/table_format.hpp"
#include "plan/formats/change_keys.hpp"
#include "plan/formats/formats.hpp"
#include "plan/logical/kind.hpp"
#include "sink/stdout_sink.hpp"

namespace swell {

namespace {

size_t terminal_lines() {
  constexpr size_t usual = 24;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row : usual;
}

LogicalSink read_stdout_sink(const Setting& setting, bool query_is_live) {
  const bool is_table = setting["format"] && setting["format"].text() == "table";
  const FormatKind* kind = is_table ? nullptr : &sink_format(setting);
  if (is_table) refuse_keys_of_other_formats(setting, nullptr);
  if (is_table && is_debezium(setting))
    setting["changes"].refuse("Debezium's envelope is JSON, and this sink draws a table");
  const OutputFormatPtr format =
      kind ? output_format(setting, *kind) : make_table_format(query_is_live);

  const bool is_columnar = kind && kind->is_columnar();
  const auto make = [format, is_columnar](bool shared) {
    if (is_columnar && (shared || isatty(STDOUT_FILENO) != 0))
      throw QueryError("format", "it is not text, so it needs a pipe or a file to itself");
    return make_stdout_sink({format, shared});
  };
  LogicalSink sink{.make = make,
                   .blocks = true,
                   .writes_text = !is_columnar,
                   .modules = kind ? kind->modules() : std::vector<std::string>(),
                   .files = {"/dev/stdout"},
                   .is_stdout = true,
                   .quotes_line_ends = kind && kind->quotes_line_ends,
                   .changes = read_written_changes(setting)};
  if (is_table && !setting["changes"] && !setting["primary_key"]) {
    sink.make_view = [query_is_live](const TableOrder& order, bool shared) {
      const bool can_redraw = !shared && isatty(STDOUT_FILENO) != 0;
      return make_stdout_sink({can_redraw ? make_changing_table(order, terminal_lines)
                                          : make_table_format(query_is_live, order.unshown),
                               shared});
    };
  }
  return sink;
}

}  // namespace

SinkKind stdout_sink() {
  return {"stdout", "Writes to standard output", Keys{input_key()} + sink_format_keys({"table"}),
          read_stdout_sink};
}

}  // namespace swell
