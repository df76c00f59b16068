// The last pass of a query with checkpoints: tells each part of the graph what it takes over.
#pragma once

#include <string>
#include <vector>

#include "plan/place/physical_plan.hpp"
#include "plan/resume/saved_parts.hpp"

namespace swell {

// Gives the gates that have saved state behind them. Throws Failed.
std::set<GateId> resume_from(const Manifest& manifest, PhysicalPlan& plan, const MayMake& may_make);

// Refuses the settings and the parts that do not go with the query's having checkpoints, or its
// lacking them. Throws UsageError.
void check_checkpoint_settings(const LogicalPlan& plan, const Setting& runtime);

// It is the same for queries that differ only in how and where they run.
std::string digest_of_meaning(const LogicalPlan& plan);

// True if there is nothing left to do. Throws QueryError if another query has finished there.
bool has_succeeded(const LogicalPlan& plan, const Manifest& manifest);

}  // namespace swell
