// Where a node of a cluster listens.
#pragma once

#include "deploy/launch/node_process.hpp"

namespace swell {

// Listens at the node's address, or on `host` in its place, and for its metrics. Throws
// std::runtime_error.
NodeLaunch launch_in(const Cluster& cluster, const LogicalPlan& plan, NodeId node,
                     const std::string& host = "");

// The cluster file's, or else the query's.
std::optional<Address> metrics_address(const Cluster& cluster, const LogicalPlan& plan,
                                       NodeId node);

}  // namespace swell
