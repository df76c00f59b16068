// Starts the nodes of a query with checkpoints again, after one has been lost.
#pragma once

#include <functional>

#include "deploy/launch/result.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

// Without checkpoints, `run` is called once. Stop signals must already be held.
RunResult run_with_restarts(LogicalPlan plan,
                            const std::function<RunResult(const LogicalPlan&)>& run);

}  // namespace swell
