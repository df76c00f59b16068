// What `run` and `node` do around the running itself: progress, the closing message, the stats
// file and the exit status.
#pragma once

#include <functional>

#include "deploy/cli/commands.hpp"
#include "deploy/launch/result.hpp"
#include "deploy/query/plan.hpp"

namespace swell {

using Launch = std::function<RunResult(const Plan&, const ShowProgress&)>;

int attend(const Arguments& arguments, const Launch& launch);

}  // namespace swell
