#include "plan/rewrite/prune_columns.hpp"

#include "plan/bind/column_demand.hpp"

namespace swell {

namespace {

// A source's late rows are rows of its own batches, so both streams have the same fields pruned.
void prune_scan(PlanNode& node, size_t index, const ColumnDemand& demand) {
  const auto& scan = std::get<ScanNode>(node.op);
  std::vector<Port> ports{0};
  if (const auto late = node.late_output()) ports.push_back(*late);
  std::vector<bool> needed(node.outputs[0].schema.fields.size());
  for (const Port port : ports) {
    for (size_t i = 0; i < needed.size(); ++i)
      needed[i] = needed[i] || demand.of({index, port})[i] != Demand::none;
  }
  if (scan.time && scan.time->value) {
    for (const size_t column : scan.time->value->columns()) needed[column] = true;
  }
  for (const Port port : ports) {
    for (size_t i = 0; i < needed.size(); ++i)
      node.outputs[port].schema.fields[i].pruned = !needed[i];
  }
}

}  // namespace

LogicalPlan prune_columns(LogicalPlan plan) {
  const ColumnDemand demand(plan);
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    PlanNode& node = plan.nodes[index];
    if (node.source() && node.source()->can_prune) prune_scan(node, index, demand);
    const ColumnUse* use = column_use_of(node);
    if (!use) continue;
    const std::vector<const Field*> inputs = input_fields(plan, node);
    for (const auto [from, port, to] : use->copies) {
      if (from < inputs.size() && inputs[from]->pruned)
        node.outputs[port].schema.fields[to].pruned = true;
    }
  }
  return plan;
}

}  // namespace swell
