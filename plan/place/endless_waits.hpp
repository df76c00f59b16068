// Refuses an operator that would wait for the end of an input that has none.
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

// Standard input counts as having an end, as it does for other commands. Throws UsageError.
void refuse_endless_waits(const LogicalPlan& plan);

}  // namespace swell
