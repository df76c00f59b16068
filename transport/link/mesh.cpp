#include "transport/link/mesh.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

namespace swell {

Mesh::Mesh(EventLoop& loop, std::unique_ptr<Switchboard> switchboard, const Membership& membership,
           const std::vector<Channel>& channels, Handlers handlers)
    : loop_(loop),
      us_(membership),
      handlers_(std::move(handlers)),
      gossip_(loop, us_.self, us_.peer_timeout,
              {handlers_.received,
               [this](uint32_t node, const std::string& reason) { lose(node, reason); },
               [this](uint32_t node) {
                 mend({std::min(us_.self, node), std::max(us_.self, node), Channel::control});
               }}),
      keeper_(loop, us_.self, us_.peer_timeout,
              {[this](const Channel& channel) { mend(channel); },
               [this](const Channel& channel) {
                 lose(channel.to,
                      fmt::format("its link from node '{}' stayed broken (peer_timeout is {}s)",
                                  us_.nodes[channel.from].name, to_seconds(us_.peer_timeout)));
               }}),
      rendezvous_(
          loop, std::move(switchboard), membership, channels,
          {[this](const Channel& channel, Socket socket) {
             on_connected(channel, std::move(socket));
           },
           handlers_.refused,
           [this](uint32_t node, const std::string& reason) { gossip_.give_up_on(node, reason); },
           handlers_.visited}) {}

void Mesh::close(bool thorough, EventLoop::Handler closed) {
  closing_ = true;
  keeper_.stop();
  gossip_.close(std::move(closed), thorough ? us_.peer_timeout : std::chrono::milliseconds(500));
}

void Mesh::on_connected(const Channel& channel, Socket socket) {
  const auto was_broken = broken_since_.extract(channel);
  if (was_broken && channel.from == us_.self && !closing_) {
    const bool told_lately = loop_.now() < quiet_until_;
    if (!told_lately) quiet_until_ = loop_.now() + std::chrono::seconds(1);
    spdlog::log(told_lately ? spdlog::level::debug : spdlog::level::info,
                "{} broke, and was made again after {:.2f} s", describe(channel),
                to_seconds(loop_.now() - was_broken.mapped()));
  }
  if (channel.stream == Channel::control) {
    gossip_.add_neighbour(channel.from == us_.self ? channel.to : channel.from, std::move(socket));
  } else if (keeper_.keeps(channel)) {
    keeper_.replace(channel, std::move(socket));
    return handlers_.renewed();
  } else if (!closing_) {
    handlers_.link(channel, std::move(socket));
  }
  if (!closing_) handlers_.progressed();
}

void Mesh::mend(const Channel& channel) {
  broken_since_.emplace(channel, loop_.now());
  rendezvous_.mend(channel);
}

void Mesh::lose(uint32_t node, const std::string& reason) const {
  handlers_.lost(fmt::format("lost node '{}': {}", us_.nodes[node].name, reason));
}

std::string Mesh::describe(const Channel& channel) const {
  return fmt::format("the {} from node '{}' to node '{}'",
                     channel.stream == Channel::control ? "control connection" : "link",
                     us_.nodes[channel.from].name, us_.nodes[channel.to].name);
}

}  // namespace swell
