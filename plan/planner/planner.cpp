#include "plan/planner/planner.hpp"

#include "plan/bind/binder.hpp"
#include "plan/rewrite/prune_columns.hpp"
#include "plan/rewrite/split_aggregates.hpp"

namespace swell {

PhysicalPlan plan_physically(LogicalPlan placed, const Catalog& catalog,
                             const TakeScanner& take_scanner) {
  LogicalPlan plan = bind_plan(std::move(placed), catalog);
  plan = prune_columns(std::move(plan));
  plan = split_aggregates(std::move(plan));
  return add_exchanges(std::move(plan), catalog.workers(), take_scanner);
}

PhysicalPlan outline_of(const LogicalPlan& placed) {
  return plan_physically(placed, Catalog(placed));
}

}  // namespace swell
