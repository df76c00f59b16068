// What both front ends read alike: the nodes of a query, and its sources and sinks.
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

// The keys of a source or a sink, of any kind in the registry.
ValueType source_type();
ValueType sink_type();
// The key that places an operator or a view on nodes.
Key nodes_key();

// A plan with no plan nodes yet. Its nodes are in the order in which `parts` first name them, and
// then those of `runtime.parallel`. Every call here may throw UsageError.
LogicalPlan start_plan(const Document& query, std::span<const Setting> parts);

// The nodes that the part names.
std::vector<NodeId> placement_of(const Setting& part, const LogicalPlan& plan);

// It has an output for each of `suffixes`, and no inputs yet.
PlanNode node_for(const Setting& part, const std::string& type, bool is_custom,
                  decltype(PlanNode::op) op, const std::vector<std::string>& suffixes,
                  const LogicalPlan& plan);
// A live source makes the plan live, so sinks come after all the sources. `time` is for a source
// whose keys do not say where its times come from.
PlanNode read_source(const Setting& part, LogicalPlan& plan,
                     const std::optional<EventTimeOptions>& time = {});
PlanNode read_sink(const Setting& part, const LogicalPlan& plan);

// Calls `read`. A QueryError becomes a UsageError that names the part.
auto reading(const Setting& part, const auto& read) try {
  return read();
} catch (const QueryError& error) {
  throw UsageError(error.at(part.label()));
}

}  // namespace swell
