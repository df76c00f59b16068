// Follows the names by which the parts of a JSON query read each other.
#pragma once

#include <vector>

#include "plan/logical/logical_plan.hpp"

namespace swell {

// A plan node whose inputs are still names.
struct UnwiredNode {
  PlanNode node;
  std::vector<Setting> inputs = {};  // Each names a stream.
};

// Sets the inputs of the plan nodes, and puts each after those that it reads. A table comes just
// before its lookup in `nodes`. Refuses a name that is unknown or used twice, and a cycle.
std::vector<PlanNode> wire(std::vector<UnwiredNode> nodes);

}  // namespace swell
