#include "plan/place/final_limits.hpp"

namespace swell {

std::set<size_t> final_limits(const LogicalPlan& plan) {
  std::set<size_t> limits;
  std::vector<bool> reaches_a_sink(plan.nodes.size());
  for (size_t index = plan.nodes.size(); index-- > 0;) {
    const PlanNode& node = plan.nodes[index];
    if (!node.sink() && !reaches_a_sink[index]) continue;
    if (node.source()) return {};
    if (node.traits() && node.traits()->finishes) {
      limits.insert(index);
      continue;
    }
    for (const StreamRef input : node.inputs) reaches_a_sink[input.producer] = true;
  }
  return limits;
}

}  // namespace swell
