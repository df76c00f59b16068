// A flag that is set once. A thread can poll it, or wait for it and a descriptor together.
#pragma once

#include <atomic>

#include "transport/core/event_flag.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// As poll() takes it.
int poll_timeout_ms(Instant deadline);

class StopEvent {
 public:
  // Any thread may call these two.
  void set();
  bool is_set() const { return is_set_.load(); }
  int descriptor() const { return event_.descriptor(); }

  // True if a read of `descriptor` would not block. May return false before the deadline, and does
  // so at once after set(), unless the wait is `past_stop`.
  bool wait(int descriptor, Instant deadline, bool past_stop = false) const;

 private:
  std::atomic<bool> is_set_ = false;
  EventFlag event_;  // Readable once `is_set_` is true.
};

}  // namespace swell
