// Binds one plan node, after those that it reads.
#pragma once

#include "plan/bind/catalog.hpp"

namespace swell {

// A source, or an operator with OperatorTraits::find_output.
bool is_told_its_schema(const PlanNode& node);
bool has_bound_inputs(const LogicalPlan& plan, const PlanNode& node);

// The plan node stays unbound if an input is, or if it needs to be `told` and this is null. Throws
// QueryError.
void bind_node(const LogicalPlan& plan, PlanNode& node, const Schema* told);

}  // namespace swell
