// Makes the engine's sources and operators from bound plan nodes. A factory is empty while its plan
// node is not bound.
#pragma once

#include "operators/exchange/partitioners.hpp"
#include "plan/place/exchanges.hpp"

namespace swell {

MakeSource source_factory(const PlanNode& node, bool late_rows_are_read,
                          std::optional<TimeWait> awaited, const TakeScanner& take,
                          SourceShare of_workers = {});
// What a source's scanner is to settle on.
Schema wanted_schema(const PlanNode& source);
MakeOperator operator_factory(const LogicalPlan& plan, const PlanNode& node);

// For `count` of the plan node's inputs, from `first` on.
MakeOperator partitioner_factory(const PlanNode& node, Port first, size_t count,
                                 Partitions partitions);

}  // namespace swell
