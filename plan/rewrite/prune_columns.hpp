// Marks as pruned each field that nothing needs, from its source on, so that it is neither built
// nor sent. The source still checks its values.
//
//   file(a, b, c) -> filter(a > 0) -> map(b)   =>   file(a, b, [c]) -> filter(a, b, [c]) -> map(b)
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

LogicalPlan prune_columns(LogicalPlan plan);

}  // namespace swell
