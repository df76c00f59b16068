// The `stdout` sink.
#include "format/table/table_format.hpp"
#include "plan/formats/formats.hpp"
#include "plan/logical/kind.hpp"
#include "sink/stdout_sink.hpp"

namespace swell {

SinkKind stdout_sink() {
  const auto read = [](const Setting& sink, bool query_is_live) {
    const bool is_table = sink["format"] && sink["format"].text() == "table";
    const FormatKind* kind = is_table ? nullptr : &sink_format(sink);
    if (is_table) refuse_keys_of_other_formats(sink, nullptr);
    const OutputFormatPtr format = kind ? kind->make(sink) : make_table_format(query_is_live);
    return LogicalSink{.make = [format](bool shared) { return make_stdout_sink({format, shared}); },
                       .blocks = true,
                       .writes_text = true,
                       .files = {"/dev/stdout"},
                       .is_stdout = true,
                       .quotes_line_ends = kind && kind->quotes_line_ends};
  };
  return {"stdout", "Writes to standard output", Keys{input_key()} + sink_format_keys({"table"}),
          read};
}

}  // namespace swell
