// Finds the operators whose end is the end of the run.
#pragma once

#include <set>

#include "plan/logical/logical_plan.hpp"

namespace swell {

// The plan nodes that may finish early, and reach a sink through no other that may. Once all have
// ended, no row can reach a sink. None, if some source reaches a sink past them.
std::set<size_t> final_limits(const LogicalPlan& plan);

}  // namespace swell
