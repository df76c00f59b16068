// A piece of a node's work, apart from any thread. An agent never reads a clock, and unless it has
// a helper thread to itself it never waits, so the same agents run on four threads, on one, or
// under a simulated clock.
#pragma once

#include "transport/core/instant.hpp"
#include "transport/core/wake_set.hpp"

namespace swell {

class Agent {
 public:
  virtual ~Agent() = default;

  // Does a bounded piece of work. False if there was none to do.
  virtual bool step(Instant now) = 0;

  // After a step that made no progress: asks to be woken by whatever would let the next one make
  // some, and then checks again. False if work has arrived meanwhile.
  virtual bool arm(WakeSet& wakes) = 0;
};

}  // namespace swell
