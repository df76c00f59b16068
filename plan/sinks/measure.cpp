// The `measure` sink.
#include "plan/logical/kind.hpp"
#include "sink/measure/measure_sink.hpp"

namespace swell {

SinkKind measure_sink() {
  const auto read = [](const Setting& /*sink*/, bool /*query_is_live*/) {
    const auto result = std::make_shared<Measurement>();
    return LogicalSink{
        .make = [result](bool) { return make_measure_sink(result, WallClock::of_system()); },
        .looks_at = {{"seq", "value", "created"}},
        .measurement = result};
  };
  return {"measure", "Counts rows, and records their latency", {input_key()}, read};
}

}  // namespace swell
