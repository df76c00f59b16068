#include "plan/planner/planner.hpp"

#include "plan/bind/binder.hpp"
#include "plan/rewrite/prune_columns.hpp"
#include "plan/rewrite/push_bounds.hpp"
#include "plan/rewrite/split_aggregates.hpp"

namespace swell {

LogicalPlan completed(const LogicalPlan& placed, Catalog& catalog) {
  return placed.complete ? placed.complete(placed, catalog) : placed;
}

PhysicalPlan plan_physically(LogicalPlan bound, const Catalog& catalog,
                             const TakeScanner& take_scanner) {
  LogicalPlan plan = prune_columns(std::move(bound));
  plan = push_bounds(std::move(plan));
  plan = split_aggregates(std::move(plan));
  return add_exchanges(std::move(plan), catalog.workers(), take_scanner);
}

PhysicalPlan outline_of(const LogicalPlan& placed) {
  const Catalog nothing(placed);
  return plan_physically(bind_plan(placed, nothing), nothing);
}

std::vector<Link> expected_links(const LogicalPlan& placed) {
  if (!placed.complete) return outline_of(placed).graph.links();
  std::vector<Link> links;
  for (NodeId from = 0; from < placed.node_names.size(); ++from) {
    for (NodeId to = 0; to < placed.node_names.size(); ++to) {
      if (from != to) links.push_back({0, from, to});
    }
  }
  return links;
}

}  // namespace swell
