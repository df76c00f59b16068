// Dials, accepts and authenticates a node's connections, in whatever order the nodes start, and
// refuses every other caller.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "transport/handshake/membership.hpp"
#include "transport/net/socket_provider.hpp"

namespace swell {

class ConnectionManager {
 public:
  struct Handlers {
    // Gives an authenticated socket. A later socket for the same id replaces the earlier one.
    std::function<void(const ConnectionId&, Socket)> connected;
    // A connection's first handshake was refused, and retrying would not help.
    std::function<void(const std::string& message)> refused;
    // reconnect() has found that the peer's process has ended.
    std::function<void(uint32_t node, const std::string& reason)> gone = {};
    // Gives the socket of an authenticated caller that is not a node, such as `swell top`.
    std::function<void(Socket, const ConnectionId&)> visited = {};
  };

  // `ids` are connections that have this node at either end.
  ConnectionManager(EventLoop& loop, std::unique_ptr<SocketProvider> sockets, Membership membership,
                    const std::vector<ConnectionId>& ids, Handlers handlers);
  ~ConnectionManager();

  // Expects these connections too, and ignores any that it already has. It calls no handler, so a
  // handler may call it. Throws std::runtime_error, and adds none, if descriptors would run out.
  //
  // A peer may call for a link before add(): the proved socket is held, and is given to `connected`
  // soon after add(). A control connection is given to `connected` as soon as it is proved.
  void add(const std::vector<ConnectionId>& ids);

  // Every expected connection has been made once.
  bool complete() const;
  // Names a node that is still missing, and the last error with it. Call it only if !complete().
  std::string describe_missing() const;

  // Retries until the connection is made again or the peer is gone. If this node is the dialler it
  // dials; otherwise it only probes whether the peer's process is still there.
  void reconnect(const ConnectionId& id);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace swell
