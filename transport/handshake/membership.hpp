// The nodes of a cluster, and what a node must share with them in order to join.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transport/handshake/handshake.hpp"
#include "transport/handshake/tls.hpp"
#include "transport/net/address.hpp"

namespace swell {

// How many times in each peer_timeout a node sends heartbeats and checks its links.
inline constexpr int beats_per_timeout = 5;

struct Peer {
  std::string name;
  Address address;
};

struct Membership {
  std::vector<Peer> nodes;
  uint32_t self = 0;  // This node's index in `nodes`.
  std::string secret;
  Sha256 plan = {};
  std::shared_ptr<const Tls> tls = {};
  Duration peer_timeout = std::chrono::seconds(10);
};

}  // namespace swell
