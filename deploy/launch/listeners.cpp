#include "deploy/launch/listeners.hpp"

#include <algorithm>

#include "deploy/monitor/endpoint.hpp"
#include "transport/core/interface.hpp"

namespace swell {
namespace {

Descriptor listen_as(const Cluster& cluster, NodeId node) {
  Address address = cluster.nodes[node].address;
  Descriptor listener = listen_at(address);
  // Debian gives a host's own name a loopback address, which is not the one that others know.
  const bool misled =
      !address.is_loopback() && Address{SocketAddress::of(listener.get()).host()}.is_loopback();
  if (!misled || std::ranges::all_of(cluster.nodes, [&](const Peer& peer) {
        return peer.address.host == address.host;
      })) {
    return listener;
  }
  listener = {};
  address.host = "0.0.0.0";
  return listen_at(address);
}

}  // namespace

NodeLaunch launch_in(const Cluster& cluster, const Plan& plan, NodeId node,
                     const std::string& host) {
  NodeLaunch launch{node};
  Address own{host, cluster.nodes[node].address.port};
  launch.listener = host.empty() ? listen_as(cluster, node) : listen_at(own);
  if (auto metrics = metrics_address(cluster, plan, node))
    launch.metrics = listen_for_metrics(*metrics);
  return launch;
}

std::optional<Address> metrics_address(const Cluster& cluster, const Plan& plan, NodeId node) {
  if (node < cluster.metrics.size() && cluster.metrics[node]) return cluster.metrics[node];
  return plan.metrics.of_node[node] ? plan.metrics.of_node[node] : plan.metrics.shared;
}

}  // namespace swell
