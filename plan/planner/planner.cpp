#include "plan/planner/planner.hpp"

#include "plan/bind/binder.hpp"
#include "plan/rewrite/prune_columns.hpp"
#include "plan/rewrite/split_aggregates.hpp"

namespace swell {

PhysicalPlan plan_physically(LogicalPlan bound, const Catalog& catalog,
                             const TakeScanner& take_scanner) {
  LogicalPlan plan = prune_columns(std::move(bound));
  plan = split_aggregates(std::move(plan));
  return add_exchanges(std::move(plan), catalog.workers(), take_scanner);
}

PhysicalPlan outline_of(const LogicalPlan& placed) {
  const Catalog nothing(placed);
  return plan_physically(bind_plan(placed, nothing), nothing);
}

}  // namespace swell
