// Turns an Instant into the time of day.
#pragma once

#include <chrono>
#include <cstdint>

#include "transport/core/instant.hpp"

namespace swell {

class WallClock {
 public:
  using ReadOffset = Duration (*)();  // How far the time of day is ahead of Clock.

  // An Instant is itself the time since 1970, as in a simulation.
  WallClock() = default;
  explicit WallClock(ReadOffset read) : read_offset_(read), offset_(read()) {}

  static WallClock of_system() {
    return WallClock([]() -> Duration {
      return std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
    });
  }

  // Follows a step of the clock, as after a suspension or at the first time from the network.
  int64_t unix_ns(Instant instant) const {
    // Less is the noise of reading two clocks, which would make times run backwards.
    constexpr Duration least_step = std::chrono::milliseconds(100);
    // A wait between the two readings only ever makes the offset seem less.
    if (read_offset_ && std::chrono::abs(read_offset_() - offset_) > least_step)
      offset_ = std::max(read_offset_(), read_offset_());
    return (instant.time_since_epoch() + offset_).count();
  }

 private:
  ReadOffset read_offset_ = nullptr;
  mutable Duration offset_{};
};

}  // namespace swell
