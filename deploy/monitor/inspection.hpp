// What a node tells a page beyond its figures: the graph, its streams, and some of their rows.
#pragma once

#include "deploy/monitor/inquiry.hpp"
#include "engine/node/node.hpp"
#include "plan/place/physical_plan.hpp"

namespace swell {

// The keys to add to the node's snapshot. `node` is null until it has started.
Json inspect(Inquiry inquiry, const PhysicalPlan& plan, NodeId self, Node* node);

}  // namespace swell
