// Monotonic clock time. Only runners read the clock; they pass the time to their agents.
#pragma once

#include <chrono>
#include <ctime>

namespace swell {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Duration = std::chrono::nanoseconds;

inline constexpr Instant never = Instant::max();

inline double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

inline timespec to_timespec(Duration duration) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(duration);
  return {seconds.count(), (duration - seconds).count()};
}

}  // namespace swell
