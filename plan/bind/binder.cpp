#include "plan/bind/binder.hpp"

#include <algorithm>

#include "plan/bind/column_demand.hpp"
#include "transport/core/invariant.hpp"

namespace swell {

namespace {

void bind_scan(ScanNode& scan, Schema schema, std::vector<PlanOutput>& outputs) {
  if (scan.source.errors) outputs[1].schema = *scan.source.errors;
  if (scan.source.time) {
    scan.time = bind_event_time(*scan.source.time, schema);
    outputs.back().schema = schema;
    schema.hidden = {HiddenColumn::event_time};
  }
  outputs[0].schema = std::move(schema);
}

void bind_operator(OperatorNode& op, std::span<const Schema> inputs,
                   std::vector<PlanOutput>& outputs) {
  op.binding = std::make_shared<Binding>(op.logical->bind(inputs));
  ensure(op.binding->outputs.size() == outputs.size(), "a binding has a schema for each output");
  for (Port port = 0; port < outputs.size(); ++port)
    outputs[port].schema = op.binding->outputs[port];
}

void bind_node(const LogicalPlan& plan, const Catalog& catalog, PlanNode& node) try {
  node.is_bound = node.source() ? catalog.sources.contains(node.id)
                                : std::ranges::all_of(node.inputs, [&](StreamRef input) {
                                    return plan.nodes[input.producer].is_bound;
                                  });
  if (!node.is_bound) return;
  match(
      node.op, [&](ScanNode& scan) { bind_scan(scan, catalog.sources.at(node.id), node.outputs); },
      [&](OperatorNode& op) { bind_operator(op, plan.input_schemas(node), node.outputs); },
      [](SinkNode&) {});
} catch (const std::exception&) {
  throw Failed(Failure::from_current_exception(node.setting.label()));
}

void refuse_reads_of_missing_columns(const LogicalPlan& plan) {
  const ColumnDemand demand(plan);
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    const ColumnUse* use = column_use_of(plan.nodes[index]);
    if (!use) continue;
    for (const auto& [field, error] : use->refusals) {
      if (demand.of({index, 0})[field] == Demand::read)
        throw Failed({Failure::Kind::query, error.at(plan.nodes[index].setting.label())});
    }
  }
}

}  // namespace

LogicalPlan bind_plan(LogicalPlan plan, const Catalog& catalog) {
  for (PlanNode& node : plan.nodes) bind_node(plan, catalog, node);
  refuse_reads_of_missing_columns(plan);
  return plan;
}

}  // namespace swell
