// A cluster file: where each node of a query listens, and the secret that they share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/settings/document.hpp"
#include "plan/settings/keys.hpp"
#include "transport/core/instant.hpp"
#include "transport/handshake/connection_manager.hpp"

namespace swell {

struct Cluster {
  std::vector<Peer> nodes;                   // The query's nodes, in the query's order.
  std::vector<std::optional<double>> cores;  // Each node's cores, if the file gives them.
  std::string secret;
  Duration connect_timeout = std::chrono::seconds(60);
  Duration peer_timeout = std::chrono::seconds(10);
  std::shared_ptr<const Tls> tls = {};
  // Like `cores`.
  std::vector<std::optional<Address>> metrics = {};
  std::vector<std::string> ssh = {};     // The address's host, unless the file says.
  std::vector<std::string> listen = {};  // Empty, unless the file gives a host.

  // Adds to every port. Throws UsageError.
  void shift_ports(size_t by);

  // What `node` may use of its machine's `usable` cores: what the file gives it, or else an equal
  // share with the nodes whose addresses name the same host.
  double cores_for(size_t node, double usable) const;
  // With the node itself.
  size_t nodes_on_host_of(size_t node) const;
};

ValueType cluster_type();

// The file may list more nodes than `names`. Throws UsageError.
Cluster read_cluster(const Document& file, const std::vector<std::string>& names);

// Gives the address of a node that has none, which is number `index` of `count`.
using AssignAddress = std::function<Address(size_t index, size_t count)>;

// With a placement, a node need not be listed or have an address. If none has, no secret is
// needed either, and the caller must make one.
Cluster read_cluster(const Document& file, const std::vector<std::string>& names,
                     const AssignAddress& place);

std::vector<std::string> nodes_listed_in(const Document& file);

// The file, and those that it names as far as it can be read: none may be written over.
std::vector<std::filesystem::path> files_of_cluster(const std::filesystem::path& path);

}  // namespace swell
