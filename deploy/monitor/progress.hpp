// How each source, operator and sink of a node is getting on: its time, state, watermark and
// backlog.
#pragma once

#include "engine/node/node_stats.hpp"
#include "plan/place/physical_plan.hpp"

namespace swell {

// "source", "operator" or "sink". A lookup's table counts as a part of its operator.
const char* kind_of(const PlanNode& node);

// A list, with an entry for each name. docs/reference/running.md has the keys.
Json progress_figures(const PhysicalPlan& plan, const NodeStats& stats);

}  // namespace swell
