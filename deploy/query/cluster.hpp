// A cluster file: where each node of a query listens, and the secret that they share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/query/document.hpp"
#include "transport/core/instant.hpp"
#include "transport/link/rendezvous.hpp"

namespace swell {

struct Cluster {
  std::vector<Peer> nodes;                   // Those of the query, in its order.
  std::vector<std::optional<double>> cores;  // For each of those, if the file says.
  std::string secret;
  Duration connect_timeout = std::chrono::seconds(60);
  Duration peer_timeout = std::chrono::seconds(10);

  // What `node` may use of its machine's `usable` cores: what the file gives it, or else an equal
  // share with the nodes whose addresses name the same host.
  double cores_for(size_t node, double usable) const;
};

// The file may list more nodes than `names`. Throws UsageError.
Cluster read_cluster(const Document& file, const std::vector<std::string>& names);

}  // namespace swell
