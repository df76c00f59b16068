// The connections that a graph's nodes need.
#pragma once

#include <vector>

#include "engine/graph/graph.hpp"
#include "transport/handshake/handshake.hpp"

namespace swell {

// The connections with `node` at either end: one for each link, and a control connection between
// any two nodes that share a link. Groups of nodes that share none are joined through the first
// node, so that a notice can reach everyone. With `joins_all`, for nodes that join before they know
// their links, every other node has a control connection.
std::vector<ConnectionId> connections_of(const Graph& graph, NodeId node, bool joins_all = false);

}  // namespace swell
