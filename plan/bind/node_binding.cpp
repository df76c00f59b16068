#include "plan/bind/node_binding.hpp"

#include <algorithm>

#include "operators/bad_row_skipper.hpp"
#include "transport/core/invariant.hpp"

namespace swell {

namespace {

void bind_scan(ScanNode& scan, Schema schema, std::vector<PlanOutput>& outputs) {
  schema.may_grow = false;
  for (Field& field : schema.fields) field.tentative = Tentative::no;
  scan.scanned = schema;
  if (scan.source.errors) outputs[1].schema = *scan.source.errors;
  if (scan.source.time) {
    scan.time = bind_event_time(*scan.source.time, scan.source.timezone, schema);
    outputs.back().schema = schema;
  }
  if (scan.source.has_changes) schema.hidden.push_back(HiddenColumn::sign);
  if (scan.source.time) schema.hidden.push_back(HiddenColumn::event_time);
  outputs[0].schema = std::move(schema);
}

void bind_operator(OperatorNode& op, std::span<const Schema> inputs,
                   std::vector<PlanOutput>& outputs) {
  op.binding = std::make_shared<Binding>(op.logical->bind(inputs));
  std::vector<Schema> schemas = op.binding->outputs;
  if (op.traits.skips_bad_rows) schemas.push_back(skipped_rows_schema());
  ensure(schemas.size() == outputs.size(), "a binding has a schema for each output");
  for (Port port = 0; port < outputs.size(); ++port) outputs[port].schema = schemas[port];
}

}  // namespace

bool is_told_its_schema(const PlanNode& node) {
  return node.source() || (node.traits() && node.traits()->find_output);
}

bool has_bound_inputs(const LogicalPlan& plan, const PlanNode& node) {
  return std::ranges::all_of(node.inputs,
                             [&](StreamRef input) { return plan.nodes[input.producer].is_bound; });
}

void bind_node(const LogicalPlan& plan, PlanNode& node, const Schema* told) {
  node.is_bound = has_bound_inputs(plan, node) && (told || !is_told_its_schema(node));
  if (!node.is_bound) return;
  match(
      node.op, [&](ScanNode& scan) { bind_scan(scan, *told, node.outputs); },
      [&](OperatorNode& op) {
        bind_operator(op, plan.input_schemas(node), node.outputs);
        Schema& output = node.outputs[0].schema;
        if (told) output = {told->fields, told->open, output.hidden};
      },
      [](SinkNode&) {});
}

}  // namespace swell
