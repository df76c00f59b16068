#include "transport/link/gossip.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <utility>
#include <vector>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>

namespace swell {
namespace {

namespace asio = boost::asio;
using Protocol = asio::generic::stream_protocol;
using boost::system::error_code;

constexpr uint32_t max_message_bytes = uint32_t{64} << 20;
constexpr Duration close_timeout = std::chrono::seconds(1);
// Silence is counted in our own beats, so a run that is suspended as a whole loses no peer.
constexpr int beats_per_timeout = 5;

struct Envelope {
  uint32_t origin = 0;
  uint32_t number = 0;  // Counts the origin's messages from 1. A heartbeat is 0.
  uint32_t length = 0;
};

struct Neighbour {
  uint32_t node;
  Protocol::socket socket;
  bool open = true;
  int silent_beats = 0;
  Envelope envelope = {};
  std::vector<std::byte> message = {};
  ByteWriter writing = {};
  ByteWriter queued = {};
};

}  // namespace

class Gossip::Impl {
 public:
  Impl(ControlLoop& loop, uint32_t self, Duration peer_timeout, Handlers handlers)
      : loop_(loop), self_(self), peer_timeout_(peer_timeout), handlers_(std::move(handlers)) {}

  void add_neighbour(uint32_t node, Descriptor socket) {
    if (neighbours_.empty()) loop_.every(peer_timeout_ / beats_per_timeout, [this] { beat(); });
    neighbours_.push_back({node, {loop_.context(), Protocol(AF_UNSPEC, 0), socket.release()}});
    send(neighbours_.back(), history_.bytes());
    read_envelope(neighbours_.back());
  }

  void broadcast(Bytes message) {
    pass_on({self_, heard_[self_] + 1, static_cast<uint32_t>(message.size())}, message, nullptr);
  }

  void close(ControlLoop::Handler closed) {
    closing_ = true;
    closed_ = std::move(closed);
    for (Neighbour& neighbour : neighbours_) write(neighbour);
    loop_.after(close_timeout, [this] {
      for (Neighbour& neighbour : neighbours_) drop(neighbour, {});
    });
    finish_closing();
  }

 private:
  void pass_on(const Envelope& envelope, Bytes message, const Neighbour* except) {
    heard_[envelope.origin] = envelope.number;
    const size_t start = history_.bytes().size();
    history_.put(envelope);
    history_.put_bytes(message);
    for (Neighbour& neighbour : neighbours_) {
      if (&neighbour != except) send(neighbour, history_.bytes().subspan(start));
    }
  }

  void send(Neighbour& neighbour, Bytes bytes) {
    if (!neighbour.open) return;
    neighbour.queued.put_bytes(bytes);
    write(neighbour);
  }

  // Errors are left to the reading side, which sees what the neighbour said before it went.
  void write(Neighbour& neighbour) {
    if (!neighbour.open || !neighbour.writing.bytes().empty()) return;
    neighbour.writing = std::exchange(neighbour.queued, {});
    const Bytes bytes = neighbour.writing.bytes();
    if (bytes.empty()) {
      if (closing_) ::shutdown(neighbour.socket.native_handle(), SHUT_WR);
      return;
    }
    asio::async_write(neighbour.socket, asio::buffer(bytes.data(), bytes.size()),
                      [this, &neighbour](error_code /*error*/, size_t /*bytes*/) {
                        neighbour.writing = {};
                        write(neighbour);
                      });
  }

  void read(Neighbour& neighbour, asio::mutable_buffer into, void (Impl::*then)(Neighbour&)) {
    asio::async_read(neighbour.socket, into, [this, &neighbour, then](error_code error, size_t) {
      if (error == asio::error::eof) return drop(neighbour, "it closed its connection");
      if (error) return drop(neighbour, error.message());
      neighbour.silent_beats = 0;
      try {
        (this->*then)(neighbour);
      } catch (const Malformed& fault) {
        drop(neighbour, fault.what());
      }
    });
  }

  void read_envelope(Neighbour& neighbour) {
    read(neighbour, asio::buffer(&neighbour.envelope, sizeof(Envelope)), &Impl::read_message);
  }

  void read_message(Neighbour& neighbour) {
    const uint32_t length = neighbour.envelope.length;
    if (length > max_message_bytes) {
      throw Malformed(fmt::format("a control message of {} bytes", length));
    }
    neighbour.message.resize(length);
    read(neighbour, asio::buffer(neighbour.message), &Impl::on_message);
  }

  void on_message(Neighbour& neighbour) {
    const Envelope& envelope = neighbour.envelope;
    const uint32_t heard = heard_[envelope.origin];
    if (!closing_ && envelope.number > heard) {
      if (envelope.number != heard + 1) throw Malformed("a control message out of order");
      // First, since the handler may close.
      pass_on(envelope, neighbour.message, &neighbour);
      handlers_.received(neighbour.message);
    }
    read_envelope(neighbour);
  }

  void beat() {
    for (Neighbour& neighbour : neighbours_) {
      if (closing_) return;
      if (++neighbour.silent_beats < beats_per_timeout) {
        send(neighbour, bytes_of(Envelope{.origin = self_}));
      } else {
        drop(neighbour,
             fmt::format("it fell silent (peer_timeout is {}s)", to_seconds(peer_timeout_)));
      }
    }
  }

  void drop(Neighbour& neighbour, const std::string& reason) {
    if (!std::exchange(neighbour.open, false)) return;
    neighbour.socket.close();
    if (closing_) return finish_closing();
    handlers_.lost(neighbour.node, reason);
  }

  void finish_closing() {
    if (closed_ && std::ranges::none_of(neighbours_, &Neighbour::open)) {
      loop_.post(std::exchange(closed_, nullptr));
    }
  }

  ControlLoop& loop_;
  uint32_t self_;
  Duration peer_timeout_;
  Handlers handlers_;
  std::list<Neighbour> neighbours_;
  std::map<uint32_t, uint32_t> heard_;  // The last number from each origin.
  ByteWriter history_;                  // Every message so far: a run has only a few for each node.
  bool closing_ = false;
  ControlLoop::Handler closed_;
};

Gossip::Gossip(ControlLoop& loop, uint32_t self, Duration peer_timeout, Handlers handlers)
    : impl_(std::make_unique<Impl>(loop, self, peer_timeout, std::move(handlers))) {}

Gossip::~Gossip() = default;

void Gossip::add_neighbour(uint32_t node, Descriptor socket) {
  impl_->add_neighbour(node, std::move(socket));
}

void Gossip::broadcast(Bytes message) { impl_->broadcast(message); }

void Gossip::close(ControlLoop::Handler closed) { impl_->close(std::move(closed)); }

}  // namespace swell
