#include "transport/link/mesh.hpp"

#include <fmt/format.h>

#include "transport/core/log.hpp"

namespace swell {

Mesh::Mesh(EventLoop& loop, std::unique_ptr<SocketProvider> sockets, const Membership& membership,
           const std::vector<ConnectionId>& channels, Handlers handlers)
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
              {[this](const ConnectionId& channel) { mend(channel); },
               [this](const ConnectionId& channel) {
                 lose(channel.to,
                      fmt::format("its link from node '{}' stayed broken (peer_timeout is {}s)",
                                  us_.nodes[channel.from].name, to_seconds(us_.peer_timeout)));
               }}),
      connections_(loop, std::move(sockets), membership, channels,
                   {[this](const ConnectionId& channel, Socket socket) {
                      on_connected(channel, std::move(socket));
                    },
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

void Mesh::on_connected(const ConnectionId& channel, Socket socket) {
  const auto was_broken = broken_since_.extract(channel);
  if (was_broken && channel.from == us_.self && !closing_) {
    const bool told_lately = loop_.now() < quiet_until_;
    if (!told_lately) quiet_until_ = loop_.now() + std::chrono::seconds(1);
    log_at(told_lately ? LogLevel::debug : LogLevel::info,
           "{} broke, and was made again after {:.2f} s", describe(channel),
           to_seconds(loop_.now() - was_broken.mapped()));
  }
  if (channel.stream == ConnectionId::control) {
    control_plane_.add_neighbour(channel.from == us_.self ? channel.to : channel.from,
                                 std::move(socket));
  } else if (keeper_.keeps(channel)) {
    keeper_.replace(channel, std::move(socket));
    return handlers_.renewed();
  } else if (!closing_) {
    handlers_.link(channel, std::move(socket));
  }
  if (!closing_) handlers_.progressed();
}

void Mesh::mend(const ConnectionId& channel) {
  broken_since_.emplace(channel, loop_.now());
  connections_.mend(channel);
}

void Mesh::lose(uint32_t node, const std::string& reason) const {
  handlers_.lost(fmt::format("lost node '{}': {}", us_.nodes[node].name, reason));
}

std::string Mesh::describe(const ConnectionId& channel) const {
  return fmt::format("the {} from node '{}' to node '{}'",
                     channel.stream == ConnectionId::control ? "control connection" : "link",
                     us_.nodes[channel.from].name, us_.nodes[channel.to].name);
}

}  // namespace swell
