// Asks the nodes of a running query for their snapshots, on their own ports and with their secret.
#pragma once

#include "deploy/query/cluster.hpp"

namespace swell {

// Calls `done` with one for each node. That of a node that gave none has only `node`, `trouble`,
// and `refused` if it is there and would not.
void survey(ControlLoop& loop, const Cluster& cluster, std::function<void(std::vector<Json>)> done);

// The node's half, on the socket of a visitor that has proved itself.
void answer_survey(EventLoop& loop, Socket socket, const Json& snapshot);

}  // namespace swell
