// Splits an aggregate that is on several nodes, or whose input is, into a partial phase beside each
// shard of its input and a final phase. Only the partial results then cross the network.
//
//   rows@a,b -> aggregate@c   =>   rows@a,b -> partial@a,b -> final@c
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

LogicalPlan split_aggregates(LogicalPlan plan);

}  // namespace swell
