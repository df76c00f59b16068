// Follows the names by which a query's parts read each other.
#pragma once

#include <vector>

#include "deploy/query/part_spec.hpp"

namespace swell {

// Each part after those that it reads. Refuses a name that is unknown or used twice, and a cycle.
std::vector<PartSpec*> in_flow_order(std::vector<PartSpec>& specs);

// Given them in that order, sets `order_is_needed`.
void find_needs_for_order(const std::vector<PartSpec*>& specs);

}  // namespace swell
