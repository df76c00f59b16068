#include "plan/rewrite/split_aggregates.hpp"

#include <map>

#include "operators/state/timing.hpp"

namespace swell {

namespace {

PlanNode phase_of(PlanNode node, Phase phase) {
  auto& op = std::get<OperatorNode>(node.op);
  op.phase = phase;
  op.traits.can_split = false;
  if (!op.binding) return node;
  const std::shared_ptr<const SplitBinding> split = op.binding->split;
  op.binding = {split, phase == Phase::partial ? &split->partial : &split->final};
  // The output that the phase does not take over from the whole aggregate.
  const Port own = phase == Phase::partial ? 0 : late_port;
  node.outputs[own].schema = op.binding->outputs[own];
  return node;
}

PlanNode partial_of(const PlanNode& whole, const std::vector<NodeId>& shards) {
  PlanNode partial = phase_of(whole, Phase::partial);
  partial.id += ".partial";
  partial.outputs[0].name += " (partial)";
  partial.placement = shards;
  std::get<OperatorNode>(partial.op).traits.partitioning = Partitioning::any;
  return partial;
}

}  // namespace

LogicalPlan split_aggregates(LogicalPlan plan) {
  std::map<StreamRef, StreamRef> moved;  // Where each stream of the old plan is in the new.
  for (size_t index = 0; PlanNode & node : std::exchange(plan.nodes, {})) {
    for (StreamRef& input : node.inputs) input = moved.at(input);
    std::optional<size_t> partial;
    if (node.traits() && node.traits()->can_split) {
      const std::vector<NodeId> shards = plan.nodes[node.inputs[0].producer].placement;
      if (node.placement.size() > 1 || shards.size() > 1) {
        partial = plan.nodes.size();
        plan.nodes.push_back(partial_of(node, shards));
        node = phase_of(std::move(node), Phase::final);
        node.inputs = {{*partial, 0}};
      }
    }
    for (Port port = 0; port < node.outputs.size(); ++port)
      moved[{index, port}] = {partial && port == late_port ? *partial : plan.nodes.size(), port};
    plan.nodes.push_back(std::move(node));
    ++index;
  }
  return plan;
}

}  // namespace swell
