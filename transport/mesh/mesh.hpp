// All of a node's connections to other nodes: it makes them, runs the control plane on them, and
// reconnects them for as long as peer_timeout allows.
#pragma once

#include "transport/handshake/connection_manager.hpp"
#include "transport/mesh/control_plane.hpp"
#include "transport/mesh/tunnels.hpp"
#include "transport/resume/reconnector.hpp"

namespace swell {

class Mesh {
 public:
  struct Handlers {
    // The first socket of a link that has been added.
    std::function<void(const ConnectionId&, Socket)> link;
    // A connection has been made, which may be the last that was missing.
    std::function<void()> progressed;
    // A link given to keep() has a new socket. The handler must wake the link's thread.
    std::function<void()> renewed;
    // What another node has broadcast. It may throw Malformed.
    std::function<void(Bytes)> received;
    // `refused` and `lost` both end the run.
    std::function<void(const std::string& message)> refused;
    std::function<void(const std::string& message)> lost;
    std::function<void(Socket, const ConnectionId&)> visited = {};
  };

  // `ids` are connections that have this node at either end.
  Mesh(EventLoop& loop, std::unique_ptr<SocketProvider> sockets, const Membership& membership,
       const std::vector<ConnectionId>& ids, Handlers handlers);

  // More links or control connections; those that it already has are ignored. It may be called from
  // a handler, and calls none itself: if complete() is true afterwards, no `progressed` will
  // follow. Throws std::runtime_error, and adds none, if the process may not open so many
  // descriptors.
  void add(const std::vector<ConnectionId>& ids) { connections_.add(ids); }

  // Every connection named so far has been made.
  bool complete() const { return connections_.complete(); }
  std::string describe_missing() const { return connections_.describe_missing(); }

  // For a transport to open a link over. The two nodes must have a control connection.
  Socket tunnel_for(const ConnectionId& link) { return tunnels_.end_of(link); }

  // Makes a resumable TCP connection on a link's first socket.
  std::unique_ptr<Connection> keep(const ConnectionId& id, Socket socket, size_t frame_bytes) {
    return reconnector_.keep(id, std::move(socket), frame_bytes);
  }

  // Throws std::length_error if the message is longer than max_control_message_bytes.
  void broadcast(Bytes message) { control_plane_.broadcast(message); }
  void end_round() { control_plane_.end_round(); }

  // Calls `closed` once the neighbours have heard everything. Unless `thorough`, it does not wait
  // long for one whose connection is broken.
  void close(bool thorough, EventLoop::Handler closed);

 private:
  void on_connected(const ConnectionId& id, Socket socket);
  void lose(uint32_t node, const std::string& reason) const;

  Membership us_;
  Handlers handlers_;
  ControlPlane control_plane_;
  Tunnels tunnels_{control_plane_, us_.self};
  ConnectionManager connections_;
  Reconnector reconnector_;
  bool closing_ = false;
};

}  // namespace swell
