#include "transport/mesh/control_plane.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include <fmt/format.h>

#include "transport/core/connection.hpp"

namespace swell {
namespace {

// A connection that is silent for this many heartbeats is replaced, since after a partition the
// kernel may not retransmit for a long time.
constexpr int quiet_beats_to_break = 3;

struct Envelope {
  static constexpr uint32_t heartbeat = 0;
  static constexpr uint32_t goodbye = UINT32_MAX;
  static constexpr uint32_t direct = UINT32_MAX;  // The origin of what is not to be passed on.

  uint32_t origin = 0;
  uint32_t number = heartbeat;  // Otherwise it counts the origin's messages from 1.
  uint32_t length = 0;
};

// An envelope and its body, shared by the history and by every connection's queue.
using Packet = std::shared_ptr<const ByteWriter>;

Packet make_packet(const Envelope& envelope, Bytes body = {}) {
  const auto packet = std::make_shared<ByteWriter>();
  packet->put(envelope);
  packet->put_bytes(body);
  return packet;
}

// The state of one socket to a neighbour, which is discarded when the socket breaks.
struct Line {
  Socket socket;
  Cancellable wait = {};
  std::vector<std::byte> unread = {};
  std::deque<Packet> unwritten = {};
  size_t written = 0;  // Bytes of the first unwritten packet.
  int quiet_beats = 0;
};

struct Neighbour {
  uint32_t node;
  Instant last_heard;
  // Silence is counted in this node's heartbeats as well as in time, so that suspending and
  // resuming every node loses no peer.
  int silent_beats = 0;
  Cancellable deadline = {};
  std::unique_ptr<Line> line = {};  // Null while the connection is broken.
  uint32_t heard_directly = 0;
  bool said_goodbye = false;
  bool dropped = false;
};

}  // namespace

class ControlPlane::Impl {
 public:
  Impl(EventLoop& loop, uint32_t self, Duration peer_timeout, Handlers handlers)
      : loop_(loop), self_(self), peer_timeout_(peer_timeout), handlers_(std::move(handlers)) {}

  void add_neighbour(uint32_t node, Socket socket) {
    if (neighbours_.empty()) loop_.every(peer_timeout_ / beats_per_timeout, [this] { beat(); });
    Neighbour& neighbour =
        neighbours_.try_emplace(node, Neighbour{node, loop_.now()}).first->second;
    if (neighbour.dropped) return;
    neighbour.line = std::make_unique<Line>(Line{std::move(socket)});
    neighbour.line->unwritten.assign(history_.begin(), history_.end());
    std::ranges::copy(told_[node], std::back_inserter(neighbour.line->unwritten));
    send(neighbour, make_packet({self_, closing_ ? Envelope::goodbye : Envelope::heartbeat}));
  }

  void give_up_on(uint32_t node, const std::string& reason) {
    if (neighbours_.contains(node)) return drop(neighbours_.at(node), reason);
    if (!closing_) handlers_.lost(node, reason);
  }

  void broadcast(Bytes message) {
    if (message.size() > max_control_message_bytes) {
      throw std::length_error(
          fmt::format("a control message of {} bytes is over the limit of {} MiB", message.size(),
                      max_control_message_bytes >> 20));
    }
    pass_on({self_, heard_[self_] + 1, static_cast<uint32_t>(message.size())}, message, nullptr);
  }

  void end_round() {
    history_.erase(history_.begin(), history_.begin() + static_cast<ptrdiff_t>(round_ends_[0]));
    round_ends_ = {round_ends_[1] - round_ends_[0], history_.size()};
  }

  void tell(uint32_t node, Bytes message) {
    std::vector<Packet>& told = told_[node];
    told.push_back(make_packet({Envelope::direct, static_cast<uint32_t>(told.size() + 1),
                                static_cast<uint32_t>(message.size())},
                               message));
    if (neighbours_.contains(node)) send(neighbours_.at(node), told.back());
  }

  void close(EventLoop::Handler closed, Duration patience) {
    closing_ = true;
    closed_ = std::move(closed);
    for (auto& [node, neighbour] : neighbours_)
      send(neighbour, make_packet({self_, Envelope::goodbye}));
    loop_.after(patience, [this] {
      for (auto& [node, neighbour] : neighbours_) drop(neighbour, {});
    });
    finish_closing();
  }

 private:
  void pass_on(const Envelope& envelope, Bytes message, const Neighbour* except) {
    heard_[envelope.origin] = envelope.number;
    history_.push_back(make_packet(envelope, message));
    for (auto& [node, neighbour] : neighbours_) {
      if (&neighbour != except) send(neighbour, history_.back());
    }
  }

  // Calls no handler, so a handler may call it.
  void send(Neighbour& neighbour, Packet packet) {
    if (!neighbour.line) return;
    neighbour.line->unwritten.push_back(std::move(packet));
    write(*neighbour.line);
    await(neighbour);
  }

  // A write error is left for read() to report, so that the neighbour's last messages are read
  // first.
  static void write(Line& line) try {
    while (!line.unwritten.empty()) {
      const Bytes rest = line.unwritten.front()->bytes().subspan(line.written);
      const size_t count = line.socket->write(std::array{rest});
      if (count == 0) return;
      line.written += count;
      if (count < rest.size()) continue;
      line.unwritten.pop_front();
      line.written = 0;
    }
  } catch (const ConnectionLost&) {
    line.socket->hang_up();
  }

  void await(Neighbour& neighbour) {
    Line& line = *neighbour.line;
    const auto go_on = [this, &neighbour] { exchange(neighbour); };
    line.wait = {};
    line.wait = line.socket->has_unread() || is_done_with(neighbour)
                    ? loop_.timer({}, go_on)
                    : loop_.when_ready(line.socket->descriptor(),
                                       line.unwritten.empty() ? POLLIN : POLLIN | POLLOUT, go_on);
  }

  bool is_done_with(const Neighbour& neighbour) const {
    return closing_ && neighbour.said_goodbye && neighbour.line->unwritten.empty();
  }

  void exchange(Neighbour& neighbour) {
    try {
      write(*neighbour.line);
      read(neighbour);
    } catch (const ConnectionLost& error) {
      return on_break(neighbour, error.what());
    } catch (const Malformed& fault) {
      return drop(neighbour, fault.what());
    }
    is_done_with(neighbour) ? drop(neighbour, {}) : await(neighbour);
  }

  void read(Neighbour& neighbour) {
    Line& line = *neighbour.line;
    std::array<std::byte, 65536> chunk;
    const size_t count = line.socket->read(chunk);
    if (count == 0) return;
    line.quiet_beats = neighbour.silent_beats = 0;
    neighbour.last_heard = loop_.now();
    neighbour.deadline = {};
    line.unread.insert(line.unread.end(), chunk.begin(), chunk.begin() + count);
    Bytes rest = line.unread;
    while (rest.size() >= sizeof(Envelope)) {
      ByteReader in(rest);
      const auto envelope = in.get<Envelope>();
      if (envelope.length > max_control_message_bytes) {
        throw Malformed(fmt::format("a control message of {} bytes", envelope.length));
      }
      if (envelope.length > in.remaining()) break;
      on_message(neighbour, envelope, in.take(envelope.length));
      rest = rest.last(in.remaining());
    }
    line.unread.erase(line.unread.begin(), line.unread.end() - std::ssize(rest));
  }

  void on_message(Neighbour& neighbour, const Envelope& envelope, Bytes message) {
    neighbour.said_goodbye |= envelope.number == Envelope::goodbye;
    const bool is_direct = envelope.origin == Envelope::direct;
    const uint32_t heard = is_direct ? neighbour.heard_directly : heard_[envelope.origin];
    if (closing_ || envelope.number == Envelope::goodbye || envelope.number <= heard) return;
    if (envelope.number != heard + 1) throw Malformed("a control message out of order");
    if (is_direct) {
      ++neighbour.heard_directly;
      if (handlers_.told) handlers_.told(neighbour.node, message);
      return;
    }
    // Pass it on first, since the handler may call close().
    pass_on(envelope, message, &neighbour);
    handlers_.received(message);
  }

  void beat() {
    for (auto& [node, neighbour] : neighbours_) {
      if (neighbour.dropped) continue;
      if (++neighbour.silent_beats == beats_per_timeout) {
        neighbour.deadline = loop_.timer(
            neighbour.last_heard + peer_timeout_ - loop_.now(), [this, &silent = neighbour] {
              drop(silent,
                   fmt::format("it fell silent (peer_timeout is {}s)", to_seconds(peer_timeout_)));
            });
      }
      if (!neighbour.line) continue;
      if (++neighbour.line->quiet_beats == quiet_beats_to_break && handlers_.broken) {
        on_break(neighbour, "it closed its connection");
      } else if (!closing_) {
        send(neighbour, make_packet({self_}));
      }
    }
  }

  void on_break(Neighbour& neighbour, const std::string& reason) {
    if (neighbour.said_goodbye || !handlers_.broken) return drop(neighbour, reason);
    neighbour.line.reset();
    handlers_.broken(neighbour.node);
  }

  void drop(Neighbour& neighbour, const std::string& reason) {
    if (std::exchange(neighbour.dropped, true)) return;
    neighbour.line.reset();
    if (closing_) return finish_closing();
    handlers_.lost(neighbour.node, reason);
  }

  void finish_closing() {
    if (closed_ &&
        std::ranges::all_of(neighbours_, [](const auto& each) { return each.second.dropped; })) {
      loop_.after({}, std::exchange(closed_, nullptr));
    }
  }

  EventLoop& loop_;
  uint32_t self_;
  Duration peer_timeout_;
  Handlers handlers_;
  std::map<uint32_t, Neighbour> neighbours_;
  std::map<uint32_t, uint32_t> heard_;            // The last number from each origin.
  std::vector<Packet> history_;                   // Every message that a neighbour may lack.
  std::array<size_t, 2> round_ends_{};            // In `history_`.
  std::map<uint32_t, std::vector<Packet>> told_;  // The few to each neighbour alone.
  bool closing_ = false;
  EventLoop::Handler closed_;
};

ControlPlane::ControlPlane(EventLoop& loop, uint32_t self, Duration peer_timeout, Handlers handlers)
    : impl_(std::make_unique<Impl>(loop, self, peer_timeout, std::move(handlers))) {}

ControlPlane::~ControlPlane() = default;

void ControlPlane::add_neighbour(uint32_t node, Socket socket) {
  impl_->add_neighbour(node, std::move(socket));
}
void ControlPlane::give_up_on(uint32_t node, const std::string& reason) {
  impl_->give_up_on(node, reason);
}
void ControlPlane::broadcast(Bytes message) { impl_->broadcast(message); }
void ControlPlane::end_round() { impl_->end_round(); }
void ControlPlane::tell(uint32_t neighbour, Bytes message) { impl_->tell(neighbour, message); }

void ControlPlane::close(EventLoop::Handler closed, Duration patience) {
  impl_->close(std::move(closed), patience);
}

}  // namespace swell
