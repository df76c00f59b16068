#include "plan/explain/warnings.hpp"

namespace swell {

std::vector<std::string> warnings_about(const LogicalPlan& plan) {
  std::vector<std::string> warnings = plan.warnings;
  for (const PlanNode& node : plan.nodes) {
    if (plan.runtime.checkpoint && node.source() && node.source()->resuming == Resuming::loses_rows)
      warnings.push_back(
          node.setting.label() +
          ": its input cannot be read again, so a crash loses the rows since the last checkpoint");
  }
  if (plan.is_script) return warnings;

  std::vector<bool> is_read(plan.nodes.size());
  for (const StreamRef stream : plan.read_streams()) is_read[stream.producer] = true;
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    if (plan.nodes[index].sink() || is_read[index]) continue;
    warnings.push_back(plan.nodes[index].setting.label() +
                       ": nothing reads its rows; name it as the input of a sink or an operator");
  }
  return warnings;
}

}  // namespace swell
