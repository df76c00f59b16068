// What the nodes have found out and told each other: the schemas of their sources, and how many
// workers each has. Nodes with the same catalog make the same graph.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/logical/logical_plan.hpp"

namespace swell {

// What one node tells the others.
struct NodeReport {
  NodeId node;
  size_t workers;
  std::map<StableId, Schema> sources = {};

  std::string encode() const;
  // Throws Malformed.
  static NodeReport decode(const std::string& bytes);
};

struct Catalog {
  // With no source, and one worker on each node.
  explicit Catalog(const LogicalPlan& plan) : workers(plan.node_names.size(), 1) {}

  // Throws Malformed, or Failed if two nodes find different columns in the table of a lookup.
  void add(const LogicalPlan& plan, const NodeReport& report);

  std::map<StableId, Schema> sources;
  std::vector<size_t> workers;  // For each node.
};

}  // namespace swell
