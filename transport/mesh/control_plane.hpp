// A node's control connections. A message broadcast here reaches every node once, passed on from
// neighbour to neighbour, and each node's messages arrive in its order. Heartbeats on the same
// connections find a dead peer, whatever transport the links use.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "transport/core/socket.hpp"
#include "transport/handshake/membership.hpp"
#include "transport/net/event_loop.hpp"

namespace swell {

inline constexpr size_t max_control_message_bytes = size_t{64} << 20;

class ControlPlane {
 public:
  struct Handlers {
    // Gives a message that another node has broadcast. It may throw Malformed.
    std::function<void(Bytes message)> received;
    std::function<void(uint32_t neighbour, const std::string& reason)> lost;
    // The neighbour's connection broke or fell silent. The neighbour is lost unless add_neighbour()
    // is called again within peer_timeout, or at once if this handler is not set.
    std::function<void(uint32_t neighbour)> broken = {};
    // Gives a message that was for this node alone. It may throw Malformed.
    std::function<void(uint32_t neighbour, Bytes message)> told = {};
  };

  ControlPlane(EventLoop& loop, uint32_t self, Duration peer_timeout, Handlers handlers);
  ~ControlPlane();

  // Adds a neighbour or replaces its socket, and sends it every message so far.
  void add_neighbour(uint32_t node, Socket socket);
  // Drops a node whose process is known to have ended, without waiting for peer_timeout.
  void give_up_on(uint32_t node, const std::string& reason);

  // Throws std::length_error if the message is longer than max_control_message_bytes.
  void broadcast(Bytes message);

  // For a run whose broadcasts go on. In a round, one node asks, every node answers, and the first
  // says that they have. Each node passes on what it has heard before it answers, so by the end of
  // a round every node has all that was known here two rounds before, and that is forgotten.
  void end_round();
  // Sends a short message to one neighbour, which need not have been added yet. It too arrives once
  // and in order, however often the connection breaks.
  void tell(uint32_t neighbour, Bytes message);

  // Says goodbye, and calls `closed` once every neighbour has said it too, or is lost, or at the
  // end of `patience`. Only `broken` is called after this.
  void close(EventLoop::Handler closed, Duration patience = std::chrono::seconds(1));

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace swell
