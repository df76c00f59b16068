// The SQL front end. What a script's operators are depends on its tables' columns, which only the
// running nodes can find. So it is planned in two steps: an outline of its sources and sinks at
// once, and the rest once the sources have been sampled. See LogicalPlan::complete.
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell::sql {

// Gives a placed plan, and reads no data. Throws UsageError.
LogicalPlan read_outline(const Document& document);

}  // namespace swell::sql
