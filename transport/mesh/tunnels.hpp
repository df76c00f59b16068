// Carries the few messages with which a transport opens a link, inside the control connection of
// its two nodes. So they survive a reset of that connection, and a link needs no socket of its own
// unless its rows go over TCP.
#pragma once

#include <map>
#include <memory>

#include "transport/handshake/handshake.hpp"
#include "transport/mesh/control_plane.hpp"

namespace swell {

class Tunnels {
 public:
  // `control_plane` must outlive any write to a tunnel.
  Tunnels(ControlPlane& control_plane, uint32_t self)
      : control_plane_(control_plane), self_(self) {}

  // This node's end. It never breaks and has no descriptor, and only the control thread may write.
  Socket end_of(const ConnectionId& link);

  // Takes what a neighbour has told this node. Throws Malformed.
  void on_told(uint32_t neighbour, Bytes message);

 private:
  class End;

  std::shared_ptr<End>& find(const ConnectionId& link);

  ControlPlane& control_plane_;
  uint32_t self_;
  std::map<ConnectionId, std::shared_ptr<End>> ends_;
};

}  // namespace swell
