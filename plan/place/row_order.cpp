#include "plan/place/row_order.hpp"

namespace swell {

std::vector<bool> whose_order_matters(const LogicalPlan& plan) {
  std::vector<bool> matters(plan.nodes.size());
  for (size_t index = plan.nodes.size(); index-- > 0;) {
    const PlanNode& node = plan.nodes[index];
    if (!node.traits() || (!node.traits()->needs_order && !matters[index])) continue;
    for (const StreamRef input : node.inputs) matters[input.producer] = true;
  }
  return matters;
}

std::vector<bool> whose_order_is_hidden(const LogicalPlan& plan) {
  std::vector<bool> hidden(plan.nodes.size(), true);
  for (size_t index = plan.nodes.size(); index-- > 0;) {
    const OperatorTraits* traits = plan.nodes[index].traits();
    const auto* op = std::get_if<OperatorNode>(&plan.nodes[index].op);
    const bool hides = traits && !traits->needs_order &&
                       (traits->can_split || op->phase == Phase::partial ||
                        (traits->partitioning == Partitioning::any && hidden[index]));
    for (const StreamRef input : plan.nodes[index].inputs)
      hidden[input.producer] = hidden[input.producer] && hides;
  }
  return hidden;
}

std::vector<bool> whose_rows_are_sorted(const LogicalPlan& plan) {
  std::vector<bool> sorted;
  for (const PlanNode& node : plan.nodes) {
    const OperatorTraits* traits = node.traits();
    const bool keeps_order = traits && (traits->partitioning != Partitioning::by_key ||
                                        traits->order == OperatorTraits::Order::by_arrival);
    sorted.push_back(traits && (traits->sorts || (keeps_order && sorted[node.inputs[0].producer])));
  }
  return sorted;
}

}  // namespace swell
