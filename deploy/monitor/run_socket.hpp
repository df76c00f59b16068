// How `swell top` finds a `swell run` on its own host: by an abstract Unix socket that is named
// after the run's process. Each end talks only to its own user, or to root.
#pragma once

#include <sys/types.h>

#include <vector>

#include "deploy/monitor/inquiry.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

// Empty if it cannot be made, which only leaves the run unwatched.
Descriptor listen_for_top();
void serve_top(ControlLoop& loop, Descriptor listener, TakeSnapshots take);

// The runs that this user may watch.
std::vector<pid_t> runs_on_this_host();
// If the run does not answer, it gives one snapshot with a `trouble`.
std::vector<Json> ask_run(pid_t run, Inquiry inquiry);

}  // namespace swell
