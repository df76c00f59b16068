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

  // A few evenly spaced rows stand for the batch. The column is of nanoseconds since 1970.
  void record(const Batch& batch, size_t column, int64_t now_ns) {
    const Column& births = batch.columns[column];
    const uint32_t stride = std::max<uint32_t>(batch.size() / 4, 32);
    for (uint32_t from = 0; from < batch.size(); from += stride) {
      const uint32_t rows = std::min(stride, batch.size() - from);
      const uint32_t row = batch.rows[from + rows / 2];
      if (!births.has_value(row)) continue;
      const double age = std::max(0.0, 1e-9 * (static_cast<double>(now_ns) -
                                               static_cast<double>(births.as<int64_t>()[row])));
      counts[static_cast<size_t>(std::ranges::lower_bound(bounds_seconds, age) -
                                 bounds_seconds.begin())]
          .add(rows);
      sum_seconds.store(sum_seconds.load(std::memory_order_relaxed) + age * rows,
                        std::memory_order_relaxed);
    }
  }

  std::array<Counter, bounds_seconds.size() + 1> counts;  // Up to each bound, and then the rest.
  std::atomic<double> sum_seconds{0};
};

}  // namespace swell
