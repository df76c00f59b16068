// Tells a source the ranges that its rows must lie in to pass the filter after it, so that it can
// leave whole row groups unread. The filter stays.
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

LogicalPlan push_bounds(LogicalPlan plan);

}  // namespace swell
