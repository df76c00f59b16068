// A cluster file: where each node of a query listens, and the secret that they share.
#pragma once

#include <string>
#include <vector>

#include "deploy/query/document.hpp"
#include "transport/core/instant.hpp"
#include "transport/link/rendezvous.hpp"

namespace swell {

struct Cluster {
  std::vector<Peer> nodes;  // Those of the query, in its order.
  std::string secret;
  Duration connect_timeout = std::chrono::seconds(60);
  Duration peer_timeout = std::chrono::seconds(10);
};

// The file may list more nodes than `names`. Throws UsageError.
Cluster read_cluster(const Document& file, const std::vector<std::string>& names);

}  // namespace swell
