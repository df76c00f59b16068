// What the nodes have found out and told each other: the schemas of their sources and of users'
// operators, and how many workers each has. Nodes with the same catalog make the same graph.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/logical/logical_plan.hpp"

namespace swell {

// What one node tells the others.
struct NodeReport {
  NodeId node;
  size_t workers;
  std::map<StableId, Schema> schemas = {};
  std::map<StableId, uint64_t> bytes = {};   // The size of each source's files.
  std::map<StableId, uint64_t> splits = {};  // See SourceDescription::splits.

  std::string encode() const;
  // Throws Malformed.
  static NodeReport decode(const std::string& bytes);
};

// The report of a node that has found this schema. Measures the files of a source.
NodeReport report_on(const PlanNode& node, const Schema& schema, NodeId teller, size_t workers);

struct ToldSchema {
  Schema schema;  // With the fields that any of the plan node's nodes has.
  // The fields that some of those nodes lack, or have with another type. All but the markers are of
  // TypeId::null.
  std::vector<size_t> disputed = {};
};

class Catalog {
 public:
  // With no schema, and one worker on each node.
  explicit Catalog(const LogicalPlan& plan) : workers_(plan.node_names.size(), 1) {}

  // Throws Malformed.
  void add(const NodeReport& report);
  // Keeps to the sizes that an earlier run planned with. Called before any report is added.
  void pin_bytes(const std::map<StableId, uint64_t>& bytes) { bytes_ = bytes; }
  const std::map<StableId, uint64_t>& bytes() const { return bytes_; }
  // As if each of the plan node's nodes had told it.
  void add(const PlanNode& node, const Schema& schema);

  bool has_heard_every_node() const { return heard_.size() == workers_.size(); }
  const std::vector<size_t>& workers() const { return workers_; }

  // Nothing until each of the plan node's nodes has told its schema. Throws Failed.
  std::optional<ToldSchema> schema_of(const PlanNode& node) const;
  uint64_t bytes_of(const PlanNode& source) const {
    return bytes_.contains(source.id) ? bytes_.at(source.id) : 0;
  }

 private:
  std::vector<size_t> workers_;  // For each node.
  std::set<NodeId> heard_;
  std::map<StableId, std::map<NodeId, Schema>> schemas_;
  std::map<StableId, uint64_t> bytes_;
  std::map<StableId, std::set<uint64_t>> splits_;
};

}  // namespace swell
