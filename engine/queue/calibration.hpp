// What an operation on a lane costs on this machine, in each mode.
#pragma once

#include "transport/core/instant.hpp"

namespace swell {

// Each cost is for a single item and an empty lane, which is the worst case. The defaults are those
// of a small virtual machine.
struct QueueCosts {
  Duration blocking_push = std::chrono::microseconds(5);
  Duration nonblocking_push = std::chrono::nanoseconds(100);
  Duration blocking_pop = std::chrono::microseconds(10);
  Duration nonblocking_pop = std::chrono::nanoseconds(100);
  Duration wake = std::chrono::microseconds(30);  // From a push until a sleeping consumer runs.
};

// Takes about half a second, and is best done while the machine is quiet.
QueueCosts calibrate_queues();

}  // namespace swell
