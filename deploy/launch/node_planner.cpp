#include "deploy/launch/node_planner.hpp"

#include <algorithm>

#include "plan/bind/binder.hpp"
#include "plan/planner/planner.hpp"
#include "transport/core/log.hpp"

namespace swell {

NodePlanner::NodePlanner(const LogicalPlan& query, NodeId node, Sampler& sampler)
    : query_(query), node_(node), sampler_(sampler), catalog_(query) {
  // Gate 0 starts the engine, even if no plan node is behind it.
  for (GateId gate = 0; gate < query.gates(); ++gate) waiting_gates_.insert(gate);
}

bool NodePlanner::has_first_sources() const {
  return std::ranges::all_of(query_.nodes, [&](const PlanNode& node) {
    return !node.source() || node.gate != 0 || catalog_.schema_of(node);
  });
}

std::optional<NodePlanner::Planned> NodePlanner::advance(bool later_gates) {
  // Binding no sooner than this makes a query with several mistakes always name the same one.
  if (!catalog_.has_heard_every_node() || !has_first_sources()) return std::nullopt;
  if (query_.complete) {
    query_ = completed(query_, catalog_);
    for (const std::string& warning : node_ == 0 ? query_.warnings : std::vector<std::string>())
      log_warning("{}", warning);
  }
  LogicalPlan bound = bind_plan(query_, catalog_);
  for (const PlanNode* op : awaiting_their_output(bound)) {
    if (op->runs_on(node_)) sampler_.find_output(*op, bound.output(op->inputs[0]).schema);
  }
  std::vector<GateId> gates;
  for (const GateId gate : waiting_gates_) {
    if ((gate == 0 || later_gates) && is_bound(bound, gate)) gates.push_back(gate);
  }
  if (gates.empty()) return std::nullopt;
  for (const GateId gate : gates) waiting_gates_.erase(gate);
  const auto take = [&sampler = sampler_](const StableId& id, SourceShare share) {
    return sampler.take(id, share);
  };
  return Planned{plan_physically(std::move(bound), catalog_, take), gates};
}

void NodePlanner::check_while_waiting() const {
  if (has_first_sources()) return;
  Catalog so_far = catalog_;
  const LogicalPlan bound = bind_plan(completed(query_, so_far), so_far);
  for (const PlanNode& node : bound.nodes) {
    if (!node.runs_on(node_)) continue;
    if (node.source() && node.gate == 0 && !catalog_.schema_of(node))
      log_info("waiting for the first rows of source '{}'", node.name);
    if (node.sink()) node.blaming([&] { node.sink()->make(false); });
  }
}

}  // namespace swell
