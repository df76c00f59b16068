// Runs a query on a cluster's hosts, and stays attached to it.
#pragma once

#include "deploy/launch/result.hpp"
#include "deploy/launch/watchers.hpp"
#include "deploy/remote/access.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

// Stop signals must already be held.
RunResult run_remotely(const Access& access, const Document& query, const LogicalPlan& plan,
                       Watchers& watchers);

}  // namespace swell
