#include "plan/bind/column_demand.hpp"

#include <algorithm>

namespace swell {

ColumnDemand::ColumnDemand(const LogicalPlan& plan) {
  for (const PlanNode& node : plan.nodes) {
    auto& ports = demands_.emplace_back();
    for (const PlanOutput& output : node.outputs) ports.emplace_back(output.schema.fields.size());
  }
  for (size_t index = plan.nodes.size(); index-- > 0;) {
    const std::vector<Demand> wanted = demand_on_inputs(plan, index);
    auto next = wanted.begin();
    for (const StreamRef input : plan.nodes[index].inputs) {
      for (Demand& demand : demands_[input.producer][input.port])
        demand = std::max(demand, *next++);
    }
  }
}

Demand ColumnDemand::demand_on_every_input(const LogicalPlan& plan, size_t index) const {
  const PlanNode& node = plan.nodes[index];
  if (node.traits() && node.traits()->find_output) return Demand::read;
  if (!node.is_bound) return Demand::carried;
  if (node.sink() && node.sink()->writes_text) return Demand::written;
  if (!column_use_of(node)) return Demand::read;
  // A bad row is given whole, as text.
  const auto errors = node.errors_output();
  const bool shows_bad_rows = errors && std::ranges::max(of({index, *errors})) != Demand::none;
  return shows_bad_rows ? Demand::written : Demand::none;
}

std::vector<Demand> ColumnDemand::demand_on_inputs(const LogicalPlan& plan, size_t index) const {
  const PlanNode& node = plan.nodes[index];
  const std::vector<const Field*> fields = input_fields(plan, node);
  const ColumnUse* use = column_use_of(node);
  std::vector<Demand> wanted(fields.size(), demand_on_every_input(plan, index));
  if (node.sink() && node.sink()->looks_at) {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (std::ranges::count(*node.sink()->looks_at, fields[i]->name) == 0)
        wanted[i] = Demand::carried;
    }
  }
  if (!use) return wanted;
  const auto raise = [&](const std::vector<size_t>& used, Demand demand) {
    for (const size_t field : used) {
      if (field < wanted.size()) wanted[field] = std::max(wanted[field], demand);
    }
  };
  raise(use->compares, Demand::compared);
  raise(use->averages, Demand::averaged);
  raise(use->reads, Demand::read);
  for (const auto [from, port, to] : use->copies) {
    if (from < wanted.size()) wanted[from] = std::max(wanted[from], of({index, port})[to]);
  }
  return wanted;
}

const ColumnUse* column_use_of(const PlanNode& node) {
  const auto* op = std::get_if<OperatorNode>(&node.op);
  return op && op->binding && op->binding->use ? &*op->binding->use : nullptr;
}

std::vector<const Field*> input_fields(const LogicalPlan& plan, const PlanNode& node) {
  std::vector<const Field*> fields;
  for (const StreamRef input : node.inputs) {
    for (const Field& field : plan.output(input).schema.fields) fields.push_back(&field);
  }
  return fields;
}

}  // namespace swell
