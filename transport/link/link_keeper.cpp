#include "transport/link/link_keeper.hpp"

#include "transport/link/control_plane.hpp"

namespace swell {

LinkKeeper::LinkKeeper(EventLoop& loop, uint32_t self, Duration peer_timeout, Handlers handlers)
    : loop_(loop), self_(self), peer_timeout_(peer_timeout), handlers_(std::move(handlers)) {}

std::unique_ptr<Connection> LinkKeeper::keep(const ConnectionId& id, Socket socket,
                                             size_t frame_bytes) {
  if (id.from == self_ && !std::exchange(looking_, true)) {
    loop_.every(peer_timeout_ / beats_per_timeout, [this] { look_for_silence(); });
  }
  replace(id, std::move(socket));
  return make_resumable(links_.at(id).handover, frame_bytes);
}

void LinkKeeper::replace(const ConnectionId& id, Socket socket) {
  Kept& link = links_[id];
  if (id.from == self_) {
    link.wait = loop_.when_ready(socket->descriptor(), POLLRDHUP,
                                 [this, id] { on_break(id, loop_.now()); });
    link.socket = socket;
    link.made = loop_.now();
  }
  link.handover->offer(std::move(socket));
}

void LinkKeeper::look_for_silence() {
  for (const auto& [id, link] : links_) {
    const Duration unanswered = link.socket ? link.socket->unanswered() : Duration();
    if (unanswered < peer_timeout_ / 4) continue;
    // A path that carries a handshake and no frame, as one with a wrong MTU does, was never mended.
    const Instant since = loop_.now() - unanswered;
    const bool never_worked = link.broken_since && since - link.made < peer_timeout_ / 50;
    on_break(id, never_worked ? *link.broken_since : since);
  }
}

void LinkKeeper::on_break(const ConnectionId& id, Instant since) {
  Kept& link = links_.at(id);
  const FrameNumber confirmed = link.handover->confirmed.load();
  const bool stuck = link.broken_since && since - link.made < peer_timeout_ / 4 &&
                     confirmed == link.confirmed && confirmed < link.handover->sent.load();
  if (!stuck) link.stuck_since = since;
  link.confirmed = confirmed;
  link.broken_since = since;
  const Duration stuck_for = since - link.stuck_since;
  link.wait =
      loop_.timer(stuck_for >= peer_timeout_ ? Duration() : since + peer_timeout_ - loop_.now(),
                  [this, id] { handlers_.lost(id); });
  std::exchange(link.socket, {})->hang_up();
  link.pause = loop_.timer(std::min<Duration>(stuck_for / 4, std::chrono::milliseconds(100)),
                           [this, id] { handlers_.broken(id); });
}

}  // namespace swell
