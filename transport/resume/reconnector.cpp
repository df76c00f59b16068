#include "transport/resume/reconnector.hpp"

#include <fmt/format.h>

#include "transport/core/log.hpp"

namespace swell {

Reconnector::Reconnector(EventLoop& loop, const Membership& membership,
                         ConnectionManager& connections, OnLost lost)
    : loop_(loop), us_(membership), connections_(connections), lost_(std::move(lost)) {}

std::unique_ptr<Connection> Reconnector::keep(const ConnectionId& id, Socket socket,
                                              size_t frame_bytes) {
  const LinkEnd end = id.from == us_.self ? LinkEnd::sender : LinkEnd::receiver;
  if (end == LinkEnd::sender && !std::exchange(checks_for_silence_, true)) {
    loop_.every(us_.peer_timeout / beats_per_timeout, [this] { check_for_silence(); });
  }
  replace_socket(id, std::move(socket));
  return make_resumable(end, links_.at(id).replacement, frame_bytes);
}

void Reconnector::reconnect(const ConnectionId& id) {
  reconnecting_since_.emplace(id, loop_.now());
  connections_.reconnect(id);
}

bool Reconnector::on_connected(const ConnectionId& id, const Socket& socket) {
  log_recovery(id);
  if (!links_.contains(id)) return false;
  replace_socket(id, socket);
  return true;
}

void Reconnector::stop() {
  stopped_ = true;
  links_.clear();
}

void Reconnector::replace_socket(const ConnectionId& id, Socket socket) {
  WatchedLink& link = links_[id];
  if (id.from == us_.self) {
    link.wait = loop_.when_ready(socket->descriptor(), POLLRDHUP,
                                 [this, id] { on_break(id, loop_.now()); });
    link.socket = socket;
    link.connected_at = loop_.now();
  }
  link.replacement->offer(std::move(socket));
}

void Reconnector::check_for_silence() {
  for (const auto& [id, link] : links_) {
    const Duration unanswered = link.socket ? link.socket->unanswered() : Duration();
    if (unanswered < us_.peer_timeout / 4) continue;
    // A path with a wrong MTU carries a handshake but no frame. So a socket that fell silent as
    // soon as it was made does not end the previous break.
    const Instant since = loop_.now() - unanswered;
    const bool never_worked = link.broken_at && since - link.connected_at < us_.peer_timeout / 50;
    on_break(id, never_worked ? *link.broken_at : since);
  }
}

void Reconnector::on_break(const ConnectionId& id, Instant since) {
  WatchedLink& link = links_.at(id);
  const FrameNumber acknowledged = link.replacement->acknowledged.load();
  const bool stuck = link.broken_at && since - link.connected_at < us_.peer_timeout / 4 &&
                     acknowledged == link.acknowledged &&
                     acknowledged < link.replacement->sent.load();
  if (!stuck) link.stuck_since = since;
  link.acknowledged = acknowledged;
  link.broken_at = since;
  const Duration stuck_for = since - link.stuck_since;
  const Duration time_left =
      stuck_for >= us_.peer_timeout ? Duration() : since + us_.peer_timeout - loop_.now();
  link.wait = loop_.timer(time_left, [this, id] {
    lost_(id.to, fmt::format("its link from node '{}' stayed broken (peer_timeout is {}s)",
                             us_.nodes[id.from].name, to_seconds(us_.peer_timeout)));
  });
  std::exchange(link.socket, {})->hang_up();
  link.backoff = loop_.timer(std::min<Duration>(stuck_for / 4, std::chrono::milliseconds(100)),
                             [this, id] { reconnect(id); });
}

void Reconnector::log_recovery(const ConnectionId& id) {
  const auto since = reconnecting_since_.extract(id);
  if (!since || id.from != us_.self || stopped_) return;
  const bool quiet = loop_.now() < log_quiet_until_;
  if (!quiet) log_quiet_until_ = loop_.now() + std::chrono::seconds(1);
  log_at(quiet ? LogLevel::debug : LogLevel::info,
         "the {} from node '{}' to node '{}' broke, and was made again after {:.2f} s",
         id.stream == ConnectionId::control ? "control connection" : "link",
         us_.nodes[id.from].name, us_.nodes[id.to].name, to_seconds(loop_.now() - since.mapped()));
}

}  // namespace swell
