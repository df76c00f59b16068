#include "plan/bind/binder.hpp"

#include <algorithm>

#include "data/suggestion.hpp"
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

bool has_bound_inputs(const LogicalPlan& plan, const PlanNode& node) {
  return std::ranges::all_of(node.inputs,
                             [&](StreamRef input) { return plan.nodes[input.producer].is_bound; });
}

// Gives the fields of the plan node's first output that cannot be made.
std::vector<ColumnUse::Refusal> bind_node(const LogicalPlan& plan, const Catalog& catalog,
                                          PlanNode& node) {
  const bool is_told = node.source() || (node.traits() && node.traits()->find_output);
  const std::optional<ToldSchema> told = is_told ? catalog.schema_of(node) : std::nullopt;
  node.is_bound = has_bound_inputs(plan, node) && (told || !is_told);
  if (!node.is_bound) return {};
  match(
      node.op, [&](ScanNode& scan) { bind_scan(scan, told->schema, node.outputs); },
      [&](OperatorNode& op) {
        bind_operator(op, plan.input_schemas(node), node.outputs);
        Schema& output = node.outputs[0].schema;
        if (told) output = {told->schema.fields, told->schema.open, output.hidden};
      },
      [](SinkNode&) {});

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
  std::vector<std::vector<ColumnUse::Refusal>> refusals;
  refusals.reserve(plan.nodes.size());
  for (PlanNode& node : plan.nodes)
    refusals.push_back(node.blaming([&] { return bind_node(plan, catalog, node); }));

  const ColumnDemand demand(plan);
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    for (const auto& [field, error] : refusals[index]) {
      if (demand.of({index, 0})[field] == Demand::read)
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
