#include "transport/link/mesh.hpp"

#include <fmt/format.h>

#include "transport/core/log.hpp"

namespace swell {

Mesh::Mesh(EventLoop& loop, std::unique_ptr<SocketProvider> sockets, const Membership& membership,
           const std::vector<ConnectionId>& ids, Handlers handlers)
    : loop_(loop),
      us_(membership),
      handlers_(std::move(handlers)),
      control_plane_(
          loop, us_.self, us_.peer_timeout,
          {handlers_.received,
           [this](uint32_t node, const std::string& reason) { lose(node, reason); },
           [this](uint32_t node) {
             mend({std::min(us_.self, node), std::max(us_.self, node), ConnectionId::control});
           }}),
      keeper_(loop, us_.self, us_.peer_timeout,
              {[this](const ConnectionId& id) { mend(id); },
               [this](const ConnectionId& id) {
                 lose(id.to,
                      fmt::format("its link from node '{}' stayed broken (peer_timeout is {}s)",
                                  us_.nodes[id.from].name, to_seconds(us_.peer_timeout)));
               }}),
      connections_(
          loop, std::move(sockets), membership, ids,
          {[this](const ConnectionId& id, Socket socket) { on_connected(id, std::move(socket)); },
           handlers_.refused,
           [this](uint32_t node, const std::string& reason) {
             control_plane_.give_up_on(node, reason);
           },
           handlers_.visited}) {}

void Mesh::close(bool thorough, EventLoop::Handler closed) {
  closing_ = true;
  keeper_.stop();
  control_plane_.close(std::move(closed),
                       thorough ? us_.peer_timeout : std::chrono::milliseconds(500));
}

void Mesh::on_connected(const ConnectionId& id, Socket socket) {
  const auto was_broken = broken_since_.extract(id);
  if (was_broken && id.from == us_.self && !closing_) {
    const bool told_lately = loop_.now() < quiet_until_;
    if (!told_lately) quiet_until_ = loop_.now() + std::chrono::seconds(1);
    log_at(told_lately ? LogLevel::debug : LogLevel::info,
           "{} broke, and was made again after {:.2f} s", describe(id),
           to_seconds(loop_.now() - was_broken.mapped()));
  }
  if (id.stream == ConnectionId::control) {
    control_plane_.add_neighbour(id.from == us_.self ? id.to : id.from, std::move(socket));
  } else if (keeper_.keeps(id)) {
    keeper_.replace(id, std::move(socket));
    return handlers_.renewed();
  } else if (!closing_) {
    handlers_.link(id, std::move(socket));
  }
  if (!closing_) handlers_.progressed();
}

void Mesh::mend(const ConnectionId& id) {
  broken_since_.emplace(id, loop_.now());
  connections_.mend(id);
}

void Mesh::lose(uint32_t node, const std::string& reason) const {
  handlers_.lost(fmt::format("lost node '{}': {}", us_.nodes[node].name, reason));
}

std::string Mesh::describe(const ConnectionId& id) const {
  return fmt::format("the {} from node '{}' to node '{}'",
                     id.stream == ConnectionId::control ? "control connection" : "link",
                     us_.nodes[id.from].name, us_.nodes[id.to].name);
}

}  // namespace swell
