// The `measure` sink: sums `value`, checks that `seq` rises, and records latency from `created`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include "engine/graph/sink.hpp"
#include "engine/run/wall_clock.hpp"
#include "sink/measure/latency_histogram.hpp"

namespace swell {

// Each figure is empty where the stream has no such column of numbers. Nulls are passed over.
struct Measurement {
  std::variant<std::monostate, int64_t, double> sum;
  std::optional<uint64_t> out_of_order;  // Rows whose `seq` is not above the one before.
  LatencyHistogram latency;
};

// The sink's thread writes `result`: read it only once that thread has ended.
std::unique_ptr<Sink> make_measure_sink(std::shared_ptr<Measurement> result, WallClock clock);

}  // namespace swell
