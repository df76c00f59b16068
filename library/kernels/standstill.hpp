// What to make of a graph in which no kernel is running, and none can.
#pragma once

#include <deque>

#include "library/kernels/ring_kernel.hpp"

namespace swell {

enum class Standstill {
  none,         // Some kernel is running, or can.
  cycle_ended,  // The queues of a cycle have just been closed, so now some kernel can.
  all_ended,
};

// Any worker that holds no kernel's lock may call this. Throws Deadlock.
Standstill resolve_standstill(std::deque<RingKernel>& kernels);

}  // namespace swell
