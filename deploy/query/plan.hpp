// A query, validated and laid out on nodes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "deploy/query/document.hpp"
#include "deploy/query/part_spec.hpp"
#include "deploy/query/runtime.hpp"
#include "engine/graph/graph.hpp"
#include "transport/core/transport.hpp"

namespace swell {

inline constexpr size_t max_nodes = 256;
inline constexpr size_t max_operators = 10'000;

struct Plan {
  std::string name;
  Graph graph;
  std::vector<PartFacts> facts;      // For each part.
  std::vector<NodeOptions> options;  // For each node.
  TransportOptions transport;
  bool live = false;
  std::string text;  // Nodes whose texts differ do not join.
  MetricsOptions metrics;

  bool has_source(const std::string& type) const { return has_part(type, false); }
  bool has_sink(const std::string& type) const { return has_part(type, true); }
  bool has_part(const std::string& type, bool is_sink) const;
  // True if a part on that node does. Standard input is /dev/stdin.
  bool uses(const std::filesystem::path& file, NodeId node) const;
};

// Reads no data. Throws UsageError.
Plan plan_query(const Document& query);

// How `node` is to wait on this transport. If that cannot block, `auto` naps within its budget
// and `interrupt` is refused with a UsageError.
WaitOptions wait_on(const Transport& transport, const Plan& plan, NodeId node);

}  // namespace swell
