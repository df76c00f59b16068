// Turns a query's parts into a graph. An operator on several nodes becomes a copy on each:
//
//   each shard of its input:  [first half] -> divider
//   each of its nodes:        merger -> the operator, or its second half
//
// Its output then has a shard on each of those nodes.
#pragma once

#include "deploy/query/plan.hpp"

namespace swell {

// Those of its `node`, if it has one. Throws UsageError.
std::vector<std::string> nodes_named_by(const Setting& part);

// Fills in the parts, streams and facts of a plan that has its nodes. Throws UsageError.
void lay_out(std::vector<PartSpec>& specs, Plan& plan);

}  // namespace swell
