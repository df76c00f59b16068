#include "plan/place/endless_waits.hpp"

#include "data/suggestion.hpp"

namespace swell {

void refuse_endless_waits(const LogicalPlan& plan) {
  // The endless source, if any, that feeds each plan node.
  std::vector<const PlanNode*> endless_source;
  for (const PlanNode& node : plan.nodes) {
    const PlanNode* source =
        node.source() && node.source()->live && !node.source()->is_stdin ? &node : nullptr;
    for (const StreamRef input : node.inputs)
      source = source ? source : endless_source[input.producer];
    endless_source.push_back(node.traits() && node.traits()->finishes ? nullptr : source);
    if (!source || !node.traits() || node.traits()->needs_an_end.empty()) continue;
    node.setting.refuse("it would wait for the end of " + quote(source->name) +
                        ", which is live; " + node.traits()->needs_an_end);
  }
}

}  // namespace swell
