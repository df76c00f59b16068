// Gives every stream its schema, and every expression its columns and types. `check` and every node
// of a run bind through this.
#pragma once

#include <vector>

#include "plan/bind/catalog.hpp"

namespace swell {

// A plan node whose schema the catalog still lacks stays unbound, and so does all that it feeds.
// Throws Failed.
LogicalPlan bind_plan(LogicalPlan plan, const Catalog& catalog);

bool is_bound(const LogicalPlan& plan, GateId gate);

// The unbound operators whose inputs are bound. Each waits for OperatorTraits::find_output.
std::vector<const PlanNode*> awaiting_their_output(const LogicalPlan& plan);

}  // namespace swell
