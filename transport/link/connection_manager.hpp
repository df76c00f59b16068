// Opens a node's connections, in whatever order the nodes start, opens them again when they break,
// and turns away everyone else.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "transport/link/handshake.hpp"
#include "transport/link/socket_provider.hpp"
#include "transport/link/tls.hpp"

namespace swell {

struct Peer {
  std::string name;
  Address address;
};

struct Membership {
  std::vector<Peer> nodes;
  uint32_t self = 0;
  std::string secret;
  Digest plan = {};
  std::shared_ptr<const Tls> tls = {};
  Duration peer_timeout = std::chrono::seconds(10);
};

class ConnectionManager {
 public:
  struct Handlers {
    // With a socket whose other end has proved itself. A second one for a id replaces the
    // first.
    std::function<void(const ConnectionId&, Socket)> connected;
    // While joining. Trying again would not help.
    std::function<void(const std::string& message)> refused;
    // While mending: the process that was there has ended.
    std::function<void(uint32_t node, const std::string& reason)> gone = {};
    // One who knows the secret and is no node.
    std::function<void(Socket)> visited = {};
  };

  // `ids` are those with this node at either end.
  ConnectionManager(EventLoop& loop, std::unique_ptr<SocketProvider> sockets, Membership membership,
                    const std::vector<ConnectionId>& ids, Handlers handlers);
  ConnectionManager(ControlLoop& loop, Membership membership, Descriptor listener,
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
  // A node that is still missing, and the last thing that went wrong with it.
  std::string describe_missing() const;

  // Until the id is connected again or its other end is gone: dials it, if it is this node's
  // to dial, and otherwise looks whether that node is still there.
  void mend(const ConnectionId& id);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace swell
