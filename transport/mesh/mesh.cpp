#include "transport/mesh/mesh.hpp"

#include <fmt/format.h>

namespace swell {

Mesh::Mesh(EventLoop& loop, std::unique_ptr<SocketProvider> sockets, const Membership& membership,
           const std::vector<ConnectionId>& ids, Handlers handlers)
    : us_(membership),
      handlers_(std::move(handlers)),
      control_plane_(loop, us_.self, us_.peer_timeout,
                     {handlers_.received,
                      [this](uint32_t node, const std::string& reason) { lose(node, reason); },
                      [this](uint32_t node) {
                        reconnector_.reconnect({std::min(us_.self, node), std::max(us_.self, node),
                                                ConnectionId::control});
                      },
                      [this](uint32_t node, Bytes message) { tunnels_.on_told(node, message); }}),
      connections_(
          loop, std::move(sockets), membership, ids,
          {[this](const ConnectionId& id, Socket socket) { on_connected(id, std::move(socket)); },
           handlers_.refused,
           [this](uint32_t node, const std::string& reason) {
             control_plane_.give_up_on(node, reason);
           },
           handlers_.visited}),
      reconnector_(loop, us_, connections_,
                   [this](uint32_t node, const std::string& reason) { lose(node, reason); }) {}

void Mesh::close(bool thorough, EventLoop::Handler closed) {
  closing_ = true;
  reconnector_.stop();
  control_plane_.close(std::move(closed),
                       thorough ? us_.peer_timeout : std::chrono::milliseconds(500));
}

void Mesh::on_connected(const ConnectionId& id, Socket socket) {
  if (reconnector_.on_connected(id, socket)) return handlers_.renewed();
  if (id.stream == ConnectionId::control) {
    control_plane_.add_neighbour(id.from == us_.self ? id.to : id.from, std::move(socket));
  } else if (!closing_) {
    handlers_.link(id, std::move(socket));
  }
  if (!closing_) handlers_.progressed();
}

void Mesh::lose(uint32_t node, const std::string& reason) const {
  handlers_.lost(fmt::format("lost node '{}': {}", us_.nodes[node].name, reason));
}

}  // namespace swell
