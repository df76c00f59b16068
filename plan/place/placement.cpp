#include "plan/place/placement.hpp"

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "plan/place/row_order.hpp"

namespace swell {

namespace {

// Such an operator is dealt its rows batch by batch, so a delete could overtake its insert.
bool would_be_dealt_changes(const LogicalPlan& plan, const PlanNode& node,
                            const std::vector<NodeId>& nodes, const std::set<StreamRef>& changing) {
  return node.traits() && node.traits()->partitioning == Partitioning::any &&
         std::ranges::any_of(node.inputs, [&](StreamRef input) {
           return changing.contains(input) && plan.nodes[input.producer].placement != nodes;
         });
}

// An operator with no key is dealt its rows batch by batch, which loses their order.
void spread_over_parallel_nodes(LogicalPlan& plan, const std::set<StreamRef>& changing) {
  const std::vector<bool> order_matters = whose_order_matters(plan);
  const std::vector<bool> sorted = whose_rows_are_sorted(plan);
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    PlanNode& node = plan.nodes[index];
    if (!node.traits() || !node.placement.empty()) continue;
    const Partitioning partitioning = node.traits()->partitioning;
    if (partitioning == Partitioning::single || (sorted[index] && !node.traits()->sorts)) continue;
    if (would_be_dealt_changes(plan, node, plan.runtime.parallel, changing)) continue;
    if (partitioning == Partitioning::by_key || !order_matters[index])
      node.placement = plan.runtime.parallel;
  }
}

// A plan node that names no node runs where its first input does.
void settle_nodes(const LogicalPlan& plan, PlanNode& node) {
  const bool has_copies =
      node.source() ? !node.source()->why_single
                    : node.traits() && node.traits()->partitioning != Partitioning::single;
  if (node.placement.size() > 1 && !has_copies) {
    node.setting["node"].refuse(
        node.traits()
            ? "it must see every row, since it has no group_by, or equality between the sides, "
              "to partition them by; name only one node"
        : node.source() ? *node.source()->why_single + "; name only one"
                        : "a sink runs on one node; name only one");
  }
  if (node.placement.empty())
    node.placement = node.inputs.empty() ? std::vector<NodeId>{0}
                                         : plan.nodes[node.inputs[0].producer].placement;
  if (!has_copies) node.placement.resize(1);
}

}  // namespace

LogicalPlan place(LogicalPlan plan) {
  const std::set<StreamRef> changing = plan.changing_streams();
  spread_over_parallel_nodes(plan, changing);
  std::vector<const PlanNode*> late_sources;  // For each gate from 1.
  for (PlanNode& node : plan.nodes) {
    settle_nodes(plan, node);
    if (would_be_dealt_changes(plan, node, node.placement, changing)) node.placement.resize(1);
    // No operator of a script is known before all its sources' columns are.
    if (node.source() && node.source()->learns_columns && !plan.is_script) {
      late_sources.push_back(&node);
      node.gate = static_cast<GateId>(late_sources.size());
    }
    const bool has_table = node.traits() && node.traits()->table;
    const std::span streams(node.inputs.data(), node.inputs.size() - (has_table ? 1 : 0));
    for (const StreamRef input : streams) {
      node.gate = plan.nodes[input.producer].gate;
      // A silent source would keep the other inputs waiting for its columns.
      if (node.gate == 0 || streams.size() == 1) continue;
      late_sources[node.gate - 1]->setting.refuse(
          fmt::format("this live source feeds {}, which has several inputs, so it must list all "
                      R"(its `columns` and say "infer": false)",
                      quote(node.name)));
    }
    // A table stays behind gate 0, so that it is read at the start whenever its lookup is bound.
    if (has_table) plan.nodes[node.inputs.back().producer].placement = node.placement;
  }
  return plan;
}

}  // namespace swell
