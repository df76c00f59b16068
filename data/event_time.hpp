// The time that rows carry, and how a stream says how far that has come.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "data/batch.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// Nanoseconds since 1970. It is a column's value, and has nothing to do with an Instant.
using EventTime = int64_t;

inline constexpr EventTime min_time = INT64_MIN;
inline constexpr EventTime max_time = INT64_MAX;

constexpr int64_t saturated(__int128_t number) {
  return static_cast<int64_t>(std::clamp<__int128_t>(number, INT64_MIN, INT64_MAX));
}

// Leaves min_time and max_time as they are.
constexpr EventTime shifted(EventTime time, Duration by) {
  if (time == min_time || time == max_time) return time;
  return saturated(__int128_t{time} + by.count());
}

// No later row of the stream has a time before this one, unless a source has been idle.
struct Watermark {
  EventTime time = min_time;
  bool idle =
      false;  // Its sources have no input, so `time` follows the clock and holds nobody back.

  bool operator==(const Watermark&) const = default;
};

// The event times of a batch of a timed stream, indexed as its other columns are.
inline const EventTime* times_of(const Batch& batch) {
  return batch.columns.back().as<EventTime>();
}

// As a query spells it, in the largest unit that leaves it whole.
std::string spell_duration(Duration duration);

}  // namespace swell
