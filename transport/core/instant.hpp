// Clock time. Agents are told it; only runners read it.
#pragma once

#include <chrono>

namespace swell {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Duration = std::chrono::nanoseconds;

inline constexpr Instant never = Instant::max();

inline double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace swell
