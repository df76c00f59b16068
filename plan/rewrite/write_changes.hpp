// Checks that changes go only where they can be taken, and puts before each sink the steps that
// turn them into rows with a column `_op`. It needs no schema, and runs before place().
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

// Throws UsageError.
LogicalPlan write_changes(LogicalPlan plan);

}  // namespace swell
