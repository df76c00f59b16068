// Settles the nodes that each plan node runs on, and the gate that it waits behind. This needs no
// schema: it says which node is to sample each source.
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

// Throws UsageError.
LogicalPlan place(LogicalPlan plan);

}  // namespace swell
