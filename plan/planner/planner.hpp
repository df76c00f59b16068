// The planner's passes, in their order. `check` and every node of a run go through these.
#pragma once

#include "plan/bind/catalog.hpp"
#include "plan/place/exchanges.hpp"

namespace swell {

// The plan itself, unless it is the outline of a script. See LogicalPlan::complete.
LogicalPlan completed(const LogicalPlan& placed, Catalog& catalog);

// `bound` comes from bind_plan(), with the same catalog. Throws Failed.
PhysicalPlan plan_physically(LogicalPlan bound, const Catalog& catalog,
                             const TakeScanner& take_scanner = {});

// With nothing bound and one worker on each node. It shows which nodes share a link.
PhysicalPlan outline_of(const LogicalPlan& placed);

// The links of that outline. For a script, a guess: one each way between any two nodes.
std::vector<Link> expected_links(const LogicalPlan& placed);

}  // namespace swell
