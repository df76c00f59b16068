// What a thread that has run out of work is waiting for, apart from its doorbell.
#pragma once

#include <poll.h>

#include <algorithm>
#include <vector>

#include "transport/core/instant.hpp"

namespace swell {

struct WakeSet {
  std::vector<pollfd> descriptors;  // The descriptors of transports and sources.
  Instant arrival = never;          // When a paced source's next row, or the next wave, is due.
  bool spin = false;                // The thread waits on a nonblocking lane, which never rings.
  bool back_off = false;            // The thread waits on a lane in backoff, which never rings.

  void watch(int descriptor, short events) { descriptors.push_back({descriptor, events, 0}); }
  void expect_arrival(Instant at) { arrival = std::min(arrival, at); }
  bool awaits_outside() const { return !descriptors.empty() || arrival != never; }

  void clear() {
    descriptors.clear();
    arrival = never;
    spin = back_off = false;
  }
};

}  // namespace swell
