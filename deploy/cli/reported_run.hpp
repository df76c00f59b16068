// What `run`, `node` and `deploy` do around the running itself: progress, the closing message, the
// stats file and the exit status.
#pragma once

#include <functional>

#include "deploy/cli/commands.hpp"
#include "deploy/launch/result.hpp"
#include "deploy/launch/watchers.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

using Launch = std::function<RunResult(const LogicalPlan&, Watchers&)>;

int run_and_report(const Arguments& arguments, const Launch& launch);
// The same, for a launch that needs the `query` that was planned too.
int run_and_report(const Arguments& arguments, std::optional<Document>& query,
                   const Launch& launch);

}  // namespace swell
