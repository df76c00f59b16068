// The `stdout` sink.
#include "plan/formats/formats.hpp"
#include "plan/logical/kind.hpp"
#include "sink/stdout_sink.hpp"

namespace swell {

SinkKind stdout_sink() {
  const auto read = [](const Setting& sink, bool /*query_is_live*/) {
    const FormatKind& kind = sink_format(sink);
    return LogicalSink{.make = [format = kind.make(sink)](
                                   bool shared) { return make_stdout_sink({format, shared}); },
                       .blocks = true,
                       .writes_text = true,
                       .files = {"/dev/stdout"},
                       .is_stdout = true,
                       .quotes_line_ends = kind.quotes_line_ends};
  };
  return {"stdout", "Writes to standard output", Keys{input_key()} + sink_format_keys(), read};
}

}  // namespace swell
