// A plan as the engine runs it, and where each of its parts came from.
#pragma once

#include <string>
#include <vector>

#include "engine/graph/graph.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

struct PartOrigin {
  enum class Role { copy, partitioner, merger };

  size_t plan_node;  // The plan node that the part is a copy of, or works for.
  Role role = Role::copy;
};

// Where rows are shared out among the copies of an operator, or brought together for it.
struct Exchange {
  enum class Kind { hash, round_robin, gather, broadcast };

  size_t plan_node;
  Port input;
  Kind kind;
  std::vector<NodeId> from;
  std::vector<NodeId> to;
  size_t workers = 0;  // Among which the rows go, within one node. 0 for an exchange of nodes.
};

struct PhysicalPlan {
  LogicalPlan logical;
  Graph graph;
  std::vector<PartOrigin> origins;  // For each part.
  std::vector<Exchange> exchanges;

  const PlanNode& plan_node_of(PartId part) const { return logical.nodes[origins[part].plan_node]; }
};

}  // namespace swell
