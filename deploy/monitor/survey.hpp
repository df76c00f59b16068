// Asks the nodes of a running query for their snapshots, on their own ports and with their secret.
#pragma once

#include "deploy/cluster/cluster.hpp"
#include "deploy/monitor/inquiry.hpp"

namespace swell {

// Calls `done` with one snapshot for each node. If a node gave none, its entry has only `node`,
// `trouble` and, if it refused the handshake, `refused`.
void survey(ControlLoop& loop, const Cluster& cluster, Inquiry inquiry,
            std::function<void(std::vector<Json>)> done);

// Sends a node's snapshot to an authenticated visitor.
void answer_survey(EventLoop& loop, Socket socket, const Json& snapshot);

}  // namespace swell
