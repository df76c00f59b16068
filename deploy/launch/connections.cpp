#include "deploy/launch/connections.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace swell {

std::vector<ConnectionId> connections_of(const Graph& graph, NodeId node, bool joins_all) {
  std::set<ConnectionId> ids;
  std::vector<NodeId> group(graph.nodes.size());  // The least node that each can reach.
  std::iota(group.begin(), group.end(), 0);
  const auto add_control = [&](NodeId a, NodeId b) {
    ids.insert({std::min(a, b), std::max(a, b), ConnectionId::control});
    const NodeId merged = std::min(group[a], group[b]);
    const NodeId gone = std::max(group[a], group[b]);
    std::ranges::replace(group, gone, merged);
  };
  for (const Link& link : graph.links()) {
    ids.insert({link.from, link.to, link.stream});
    add_control(link.from, link.to);
  }
  for (NodeId other = 0; joins_all && other < group.size(); ++other) {
    if (other != node) add_control(node, other);
  }
  for (NodeId other = 1; other < group.size(); ++other) {
    if (group[other] != 0) add_control(0, other);
  }
  std::erase_if(ids, [node](const ConnectionId& c) { return c.from != node && c.to != node; });
  return {ids.begin(), ids.end()};
}

}  // namespace swell
