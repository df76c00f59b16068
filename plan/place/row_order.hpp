// Where in a plan the order of rows counts. Each result has an entry for each plan node.
#pragma once

#include <vector>

#include "plan/logical/logical_plan.hpp"

namespace swell {

// Something downstream gives other rows if the plan node's come in another order.
std::vector<bool> whose_order_matters(const LogicalPlan& plan);

// Its rows are in an order that the query has asked for.
std::vector<bool> whose_rows_are_sorted(const LogicalPlan& plan);

// For each plan node, true if all its rows go into aggregates that take them in any order.
std::vector<bool> whose_order_is_hidden(const LogicalPlan& plan);

}  // namespace swell
