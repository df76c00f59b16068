#include "plan/logical/logical_plan.hpp"

#include <algorithm>

namespace swell {

const LogicalSource* PlanNode::source() const {
  const auto* scan = std::get_if<ScanNode>(&op);
  return scan ? &scan->source : nullptr;
}

const OperatorTraits* PlanNode::traits() const {
  const auto* node = std::get_if<OperatorNode>(&op);
  return node ? &node->traits : nullptr;
}

const LogicalSink* PlanNode::sink() const {
  const auto* node = std::get_if<SinkNode>(&op);
  return node ? &node->sink : nullptr;
}

std::optional<Port> PlanNode::late_output() const {
  const bool has_one =
      source() ? source()->time.has_value() : traits() && traits()->has_late_output;
  return has_one ? std::optional(errors_output().value_or(outputs.size()) - 1) : std::nullopt;
}

std::optional<Port> PlanNode::errors_output() const {
  return traits() && traits()->skips_bad_rows ? std::optional(outputs.size() - 1) : std::nullopt;
}

const std::vector<std::filesystem::path>& PlanNode::files() const {
  static const std::vector<std::filesystem::path> none;
  return source() ? source()->files : sink() ? sink()->files : none;
}

bool PlanNode::runs_on(NodeId node) const { return std::ranges::count(placement, node) > 0; }

std::vector<Schema> LogicalPlan::input_schemas(const PlanNode& node) const {
  std::vector<Schema> schemas;
  schemas.reserve(node.inputs.size());
  for (const StreamRef input : node.inputs) schemas.push_back(output(input).schema);
  return schemas;
}

std::set<StreamRef> LogicalPlan::read_streams() const {
  std::set<StreamRef> streams;
  for (const PlanNode& node : nodes) streams.insert(node.inputs.begin(), node.inputs.end());
  return streams;
}

std::set<StreamRef> LogicalPlan::changing_streams() const {
  using enum OperatorTraits::Changes;
  std::set<StreamRef> streams;
  for (size_t index = 0; index < nodes.size(); ++index) {
    const PlanNode& node = nodes[index];
    const OperatorTraits* traits = node.traits();
    if (node.source() && node.source()->has_changes) streams.insert({index});
    const bool takes_some =
        std::ranges::any_of(node.inputs, [&](StreamRef input) { return streams.contains(input); });
    if (!traits || (traits->changes != given && (traits->changes != passed || !takes_some)))
      continue;
    for (Port port = 0; port < traits->outputs.size(); ++port) streams.insert({index, port});
  }
  return streams;
}

size_t LogicalPlan::gates() const {
  return std::ranges::max_element(nodes, {}, &PlanNode::gate)->gate + size_t{1};
}

bool LogicalPlan::uses(const std::filesystem::path& file, std::optional<NodeId> node) const {
  return std::ranges::any_of(nodes, [&](const PlanNode& each) {
    return (!node || each.runs_on(*node)) && std::ranges::count(each.files(), file) > 0;
  });
}

}  // namespace swell
