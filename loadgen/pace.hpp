// When the tuples of a paced source are due: a share of them on each millisecond tick.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

#include "transport/core/instant.hpp"

namespace swell {

class Pace {
 public:
  explicit Pace(double tuples_per_second) : rate_(tuples_per_second) {}

  // Some tuples that are due together.
  struct Tick {
    Duration at;   // From the start.
    uint64_t end;  // The number of the first tuple that is due later.
  };

  // The tick of tuple `number`. The rate must not be 0.
  Tick tick_of(uint64_t number) const {
    auto ms = static_cast<int64_t>(static_cast<double>(number) * 1000 / rate_);
    while (due_before(std::chrono::milliseconds(ms + 1)) <= number)
      ++ms;  // If rounding fell short.
    return {std::chrono::milliseconds(ms), due_before(std::chrono::milliseconds(ms + 1))};
  }

  uint64_t due_before(Duration elapsed) const {
    // Long doubles keep a whole number of tuples whole.
    const long double due = static_cast<long double>(elapsed.count()) * rate_ / 1e9L;
    return static_cast<uint64_t>(std::min(std::ceil(due - 1e-6L), 9e18L));
  }

 private:
  double rate_;
};

}  // namespace swell
