#include "deploy/launch/listeners.hpp"

#include <netdb.h>

#include <algorithm>

#include "deploy/monitor/endpoint.hpp"
#include "transport/core/interface.hpp"

namespace swell {
namespace {

constexpr const char* every_interface = "0.0.0.0";

std::string host_of(const Descriptor& socket) { return SocketAddress::of(socket.get()).host(); }

// Debian gives a host's own name a loopback address, which is not the one that others know.
template <class Listen>
Descriptor listen_in_reach(Address address, Listen listen) {
  Descriptor listener = listen(address);
  if (address.is_loopback() || !Address{host_of(listener)}.is_loopback()) return listener;
  listener = {};
  address.host = every_interface;
  return listen(address);
}

// This host's address on its route to another node, or none. Nothing is sent.
std::string host_seen_by_peers(const Cluster& cluster) {
  for (const Peer& peer : cluster.nodes) {
    const addrinfo wanted{0, AF_INET, SOCK_DGRAM, 0, 0, nullptr, nullptr, nullptr};
    addrinfo* found = nullptr;
    if (getaddrinfo(peer.address.host.c_str(), std::to_string(peer.address.port).c_str(), &wanted,
                    &found) != 0)
      continue;
    const Descriptor probe(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    const bool routed = connect(probe.get(), found->ai_addr, found->ai_addrlen) == 0;
    freeaddrinfo(found);
    if (routed && !Address{host_of(probe)}.is_loopback()) return host_of(probe);
  }
  return "";
}

}  // namespace

NodeLaunch launch_in(const Cluster& cluster, const LogicalPlan& plan, NodeId node,
                     const std::string& host) {
  Address own = cluster.nodes[node].address;
  const bool alone = std::ranges::all_of(
      cluster.nodes, [&](const Peer& peer) { return peer.address.host == own.host; });
  if (node < cluster.listen.size() && !cluster.listen[node].empty())
    own.host = cluster.listen[node];
  if (!host.empty()) own.host = host;

  NodeLaunch launch{node, alone ? listen_at(own) : listen_in_reach(own, listen_at)};
  if (host_of(launch.listener) == every_interface) launch.link_host = host_seen_by_peers(cluster);
  if (auto metrics = metrics_address(cluster, plan, node)) {
    // Probes call a node that listens on IPv6 at that address.
    if (metrics->host == every_interface && host_of(launch.listener).find(':') != std::string::npos)
      metrics->host = "::";
    launch.metrics = listen_in_reach(*metrics, listen_for_metrics);
  }
  return launch;
}

std::optional<Address> metrics_address(const Cluster& cluster, const LogicalPlan& plan,
                                       NodeId node) {
  if (node < cluster.metrics.size() && cluster.metrics[node]) return cluster.metrics[node];
  return plan.runtime.metrics[node] ? plan.runtime.metrics[node] : plan.runtime.shared_metrics;
}

}  // namespace swell
