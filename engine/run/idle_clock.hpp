// How long a thread has had nothing to do. It writes, and any thread may read without a lock.
#pragma once

#include <atomic>
#include <cstdint>

#include "transport/core/instant.hpp"

namespace swell {

class IdleClock {
 public:
  void start_idling(Instant now) {
    if (!is_idle(load())) store(total(now) - now.time_since_epoch(), true);
  }
  void start_working(Instant now) {
    if (is_idle(load())) store(total(now), false);
  }

  Duration worked(Instant now) const { return now.time_since_epoch() - total(now); }

  // The idle time from an arbitrary origin, including a wait that is still going on.
  Duration total(Instant now) const {
    const int64_t word = load();
    return Duration(word >> 1) + (is_idle(word) ? now.time_since_epoch() : Duration());
  }

 private:
  static bool is_idle(int64_t word) { return (word & 1) != 0; }
  int64_t load() const { return word_.load(std::memory_order_relaxed); }
  void store(Duration time, bool idle) {
    word_.store(time.count() * 2 + (idle ? 1 : 0), std::memory_order_relaxed);
  }

  // One word, so that a reader cannot see half of a change: the total, less the time at which the
  // wait began if there is one; and in the lowest bit, whether there is.
  std::atomic<int64_t> word_{1};
};

}  // namespace swell
