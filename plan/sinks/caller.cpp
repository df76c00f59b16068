// The `caller` sink.
#include "plan/formats/change_keys.hpp"
#include "plan/logical/kind.hpp"
#include "sink/caller_sink.hpp"

namespace swell {

SinkKind caller_sink() {
  const auto read = [](const Setting& sink, bool /*query_is_live*/) {
    if (!sink.caller())
      sink["type"].refuse("only Python or the C++ library can take these rows; use stdout");
    const std::shared_ptr<CallerResult> result = sink.caller()->result;
    if (std::exchange(result->is_written, true))
      sink.refuse("a query has one result, and another sink gives it");
    if (sink["changes"]) sink["changes"].choice({"swell"});
    return LogicalSink{.make = [result](bool) { return make_caller_sink(result); },
                       .blocks = true,
                       .changes = read_written_changes(sink)};
  };
  return {caller_type, "Gives the rows to Python or C++, as the query's result",
          Keys{input_key()} + change_keys(), read};
}

}  // namespace swell
