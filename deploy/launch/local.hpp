// Runs a whole query on this machine: a child process for each node, unless there is only one
// and it is never to be restarted.
#pragma once

#include "deploy/launch/result.hpp"
#include "deploy/launch/watchers.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

// Stop signals must already be held, and no other thread may be running.
RunResult run_locally(const LogicalPlan& plan, Watchers& watchers);

}  // namespace swell
