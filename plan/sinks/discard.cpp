// The `discard` sink.
#include "plan/formats/change_keys.hpp"
#include "plan/logical/kind.hpp"
#include "sink/discard_sink.hpp"

namespace swell {

SinkKind discard_sink() {
  const auto read = [](const Setting& sink, bool /*query_is_live*/) {
    // It stands in for a sink of text, so the query is planned as it would be for one.
    return LogicalSink{.make = [](bool) { return std::make_unique<DiscardSink>(); },
                       .writes_text = true,
                       .changes = read_written_changes(sink)};
  };
  return {"discard", "Takes every column, and drops the rows", Keys{input_key()} + change_keys(),
          read};
}

}  // namespace swell
