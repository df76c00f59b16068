// How long the operators after a source need its watermarks, so that times of arrival can stop
// following the clock.
#pragma once

#include <optional>
#include <vector>

#include "data/time_wait.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

// For each plan node, of all that reads its outputs. Nothing if none of that has state.
std::vector<std::optional<TimeWait>> time_waits_after(const LogicalPlan& plan);

}  // namespace swell
