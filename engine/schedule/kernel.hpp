// What a pool of workers runs, after Min and Eom's DANBI. An activation reserves its input and the
// room for its output, all or nothing, and then runs to its end; so it never waits.
#pragma once

#include <cstddef>

#include "engine/queue/lane.hpp"

namespace swell {

using KernelId = size_t;
using WorkerId = size_t;

// What came of trying a kernel.
struct Attempt {
  enum class Event {
    ran,
    empty,    // An input is.
    full,     // An output is.
    waiting,  // Every ticket is out, and the oldest has yet to commit.
    taken,    // It is sequential and is running, or it has ended.
  };

  Event event;
  const LaneControl* queue = nullptr;  // The one at fault, if the kernel can tell.
};

// Any number of workers may make these calls at once.
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual Attempt activate(WorkerId worker, Instant now) = 0;

  // As an Agent's. What only a running activation can bring about needs no wake, since its worker
  // arms every kernel before it sleeps.
  virtual bool arm(WakeSet& wakes) = 0;
};

}  // namespace swell
