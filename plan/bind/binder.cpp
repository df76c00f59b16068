#include "plan/bind/binder.hpp"

#include <algorithm>

#include "data/suggestion.hpp"
#include "plan/bind/column_demand.hpp"
#include "plan/bind/node_binding.hpp"
#include "plan/bind/tentative_types.hpp"

namespace swell {

namespace {

// The fields of the plan node's first output that cannot be made.
std::vector<ColumnUse::Refusal> refusals_of(const PlanNode& node,
                                            const std::optional<ToldSchema>& told) {
  if (!node.is_bound) return {};
  const ColumnUse* use = column_use_of(node);
  std::vector<ColumnUse::Refusal> refusals =
      use ? use->refusals : std::vector<ColumnUse::Refusal>();
  for (const size_t field : told ? told->disputed : std::vector<size_t>()) {
    refusals.push_back({field,
                        {"", "its column " + quote(told->schema.fields[field].name) +
                                 " is missing, or has another type, on one of its nodes"}});
  }
  return refusals;
}

}  // namespace

LogicalPlan bind_plan(LogicalPlan plan, const Catalog& catalog) {
  ToldSchemas told;
  for (const PlanNode& node : plan.nodes)
    told.push_back(is_told_its_schema(node) ? catalog.schema_of(node) : std::nullopt);
  settle_tentative_types(plan, told);

  std::vector<std::vector<ColumnUse::Refusal>> refusals;
  refusals.reserve(plan.nodes.size());
  for (size_t index = 0; PlanNode & node : plan.nodes) {
    const std::optional<ToldSchema>& own = told[index++];
    node.blaming([&] { bind_node(plan, node, own ? &own->schema : nullptr); });
    refusals.push_back(refusals_of(node, own));
  }

  const ColumnDemand demand(plan);
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    for (const auto& [field, error] : refusals[index]) {
      if (demand.of({index, 0})[field] >= Demand::written)
        throw Failed({Failure::Kind::query, error.at(plan.nodes[index].setting.label())});
    }
  }
  return plan;
}

bool is_bound(const LogicalPlan& plan, GateId gate) {
  return std::ranges::all_of(
      plan.nodes, [gate](const PlanNode& node) { return node.gate != gate || node.is_bound; });
}

std::vector<const PlanNode*> awaiting_their_output(const LogicalPlan& plan) {
  std::vector<const PlanNode*> nodes;
  for (const PlanNode& node : plan.nodes) {
    if (node.traits() && !node.is_bound && has_bound_inputs(plan, node)) nodes.push_back(&node);
  }
  return nodes;
}

}  // namespace swell
