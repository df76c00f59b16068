// When the tuples of a paced source are due: a share of them on each millisecond tick.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "engine/graph/source.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// The range of a rate that is not 0, in tuples a second.
inline constexpr double min_rate = 1e-6;
inline constexpr double max_rate = 1e12;

class Pace {
 public:
  // Tuple number `first` is due at `start`.
  Pace(double tuples_per_second, Instant start, uint64_t first)
      : rate_(tuples_per_second), start_(start), first_(first) {}

  // Some tuples that are due together.
  struct Tick {
    Instant at;
    uint64_t end;  // The number of the first tuple that is due later.
  };

  // The tick of tuple `number`. The rate must not be 0.
  Tick tick_of(uint64_t number) const {
    const auto ticks = static_cast<int64_t>(static_cast<double>(number - first_) * 1000 / rate_);
    Instant at = start_ + ticks * tick;
    while (due_before(at + tick) <= number) at += tick;  // If rounding fell short.
    return {at, due_before(at + tick)};
  }

  // The number of the first tuple whose tick comes after `now`.
  uint64_t due_by(Instant now) const {
    return due_before(start_ + std::chrono::floor<std::chrono::milliseconds>(now - start_) + tick);
  }

  // The backlog of a source whose next tuple is `next`, and whose tuples end before `last`.
  Backlog backlog(uint64_t next, uint64_t last, Instant now) const {
    const uint64_t due = std::min(last, due_by(now));
    if (due <= next) return {.rows = 0, .lag = Duration()};
    return {.rows = due - next, .lag = now - tick_of(next).at};
  }

  // The same, for a source that ends at `end`.
  uint64_t due_before(Instant end) const {
    // Long doubles keep a whole number of tuples whole.
    const long double due = static_cast<long double>((end - start_).count()) * rate_ / 1e9L;
    return first_ + static_cast<uint64_t>(std::clamp(std::ceil(due - 1e-6L), 0.0L, 9e18L));
  }

 private:
  static constexpr std::chrono::milliseconds tick{1};

  double rate_;
  Instant start_;
  uint64_t first_;
};

}  // namespace swell
