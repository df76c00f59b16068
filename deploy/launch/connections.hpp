// The connections that a graph's nodes need.
#pragma once

#include <vector>

#include "engine/graph/graph.hpp"
#include "transport/handshake/handshake.hpp"

namespace swell {

// Those with `node` at either end: one for each link, and a control connection between any two
// nodes that share a link. Groups of nodes that share none are joined through the first node, so
// that a notice can reach everyone.
std::vector<ConnectionId> connections_of(const Graph& graph, NodeId node);

}  // namespace swell
