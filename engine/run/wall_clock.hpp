// Turns an Instant into the time of day, so that an agent can stamp a row without reading a clock.
#pragma once

#include <chrono>
#include <cstdint>

#include "transport/core/instant.hpp"

namespace swell {

class WallClock {
 public:
  WallClock() = default;

  // The system's clock as it stands now. Later steps of that clock are not followed.
  static WallClock of_system() {
    return WallClock(std::chrono::system_clock::now().time_since_epoch() -
                     Clock::now().time_since_epoch());
  }

  int64_t unix_ns(Instant instant) const { return (instant.time_since_epoch() + offset_).count(); }

 private:
  explicit WallClock(Duration offset) : offset_(offset) {}

  Duration offset_{};
};

}  // namespace swell
