// A coarse histogram of how old rows are when a sink takes them. The sink's thread writes it, and
// any thread may read it.
#pragma once

#include <algorithm>
#include <array>

#include "data/batch.hpp"
#include "transport/core/counter.hpp"

namespace swell {

struct LiveLatency {
  static constexpr auto bounds_seconds = std::to_array<double>(
      {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.015, 0.02, 0.025, 0.05,
       0.1,    0.25,    0.5,    1,     2.5,    5,     10,   30,    60,   300,   3600});

  explicit LiveLatency(size_t birth_column) : column(birth_column) {}

  // One row stands for the batch, from another place each time.
  void record(const Batch& batch, int64_t now_ns) {
    constexpr uint32_t golden_ratio = 0x9E3779B9;  // 2^32 divided by the golden ratio.
    place += golden_ratio;
    const Column& births = batch.columns[column];
    if (batch.size() == 0) return;
    const uint32_t row = batch.rows[(uint64_t{place} * batch.size()) >> 32];
    if (!births.has_value(row)) return;
    const double age = std::max(
        0.0, 1e-9 * (static_cast<double>(now_ns) - static_cast<double>(births.as<int64_t>()[row])));
    counts[static_cast<size_t>(std::ranges::lower_bound(bounds_seconds, age) -
                               bounds_seconds.begin())]
        .add(batch.size());
    sum_seconds.store(sum_seconds.load(std::memory_order_relaxed) + age * batch.size(),
                      std::memory_order_relaxed);
  }

  size_t column;  // The input column that says when each row was made, in nanoseconds since 1970.
  uint32_t place = 0;
  std::array<Counter, bounds_seconds.size() + 1> counts;  // Up to each bound, and then the rest.
  std::atomic<double> sum_seconds{0};
};

}  // namespace swell
