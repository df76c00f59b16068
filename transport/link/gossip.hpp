// A node's control connections. A message broadcast here reaches every node once, passed on from
// neighbour to neighbour, and each node's messages arrive in its order. Heartbeats on the same
// connections find a dead peer, whatever transport the links use.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "transport/core/bytes.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/link/control_loop.hpp"

namespace swell {

class Gossip {
 public:
  struct Handlers {
    // From another node. It may throw Malformed.
    std::function<void(Bytes message)> received;
    std::function<void(uint32_t neighbour, const std::string& reason)> lost;
  };

  Gossip(ControlLoop& loop, uint32_t self, Duration peer_timeout, Handlers handlers);
  ~Gossip();

  // The neighbour is first told all that it has missed.
  void add_neighbour(uint32_t node, Descriptor socket);
  void broadcast(Bytes message);

  // Hangs up, and calls `closed` once every neighbour has heard everything, or has had its chance.
  // No handler is called after this.
  void close(ControlLoop::Handler closed);

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace swell
