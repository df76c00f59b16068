#include "transport/tcp/tcp_transport.hpp"

#include <algorithm>
#include <vector>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>

#include "transport/tcp/slab.hpp"

namespace swell {
namespace {

namespace asio = boost::asio;
using Protocol = asio::generic::stream_protocol;

constexpr size_t max_buffers_per_write = 64;  // Asio passes no more to the kernel.

// Sockets must belong to a context, but this one never runs: the runner does the waiting.
asio::io_context& idle_context() {
  static asio::io_context context;
  return context;
}

// False if the call would have had to wait.
bool moved(const boost::system::error_code& error) {
  if (error == asio::error::would_block) return false;
  if (error == asio::error::eof) throw ConnectionLost("the connection was closed");
  if (error) throw ConnectionLost(error.message());
  return true;
}

class TcpConnection final : public Connection {
 public:
  TcpConnection(Descriptor socket, size_t frame_bytes)
      : socket_(idle_context(), Protocol(AF_UNSPEC, 0), socket.release()), slab_(frame_bytes) {
    socket_.non_blocking(true);
  }

  void send(Frame frame) override { queue_.push_back(std::move(frame)); }

  size_t unfinished() const override { return queue_.size(); }

  bool flush() override {
    bool any = false;
    while (!queue_.empty()) {
      boost::system::error_code error;
      const size_t bytes = socket_.write_some(unwritten(), error);
      if (!moved(error)) break;
      any = true;
      retire(bytes);
    }
    return any;
  }

  bool receive(std::vector<Frame>& frames) override {
    const std::span<std::byte> room = slab_.room();
    boost::system::error_code error;
    const size_t bytes = socket_.read_some(asio::buffer(room.data(), room.size()), error);
    if (!moved(error)) return false;
    slab_.fill(bytes, frames);
    return true;
  }

  bool arm(WakeSet& wakes, bool for_frames) override {
    const int events = (for_frames ? POLLIN : 0) | (queue_.empty() ? 0 : POLLOUT);
    if (events != 0) wakes.watch(socket_.native_handle(), static_cast<short>(events));
    return true;
  }

 private:
  const std::vector<asio::const_buffer>& unwritten() {
    buffers_.clear();
    size_t skip = written_;
    const auto add = [&](Bytes piece) {
      const size_t skipped = std::min(skip, piece.size());
      skip -= skipped;
      if (skipped < piece.size()) buffers_.emplace_back(&piece[skipped], piece.size() - skipped);
    };
    for (const Frame& frame : queue_) {
      if (buffers_.size() >= max_buffers_per_write) break;
      add(bytes_of(frame.header));
      add(frame.body);
      std::ranges::for_each(frame.pieces, add);
    }
    return buffers_;
  }

  void retire(size_t bytes) {
    written_ += bytes;
    auto frame = queue_.begin();
    for (; frame != queue_.end() && written_ >= frame->wire_bytes(); ++frame) {
      written_ -= frame->wire_bytes();
    }
    queue_.erase(queue_.begin(), frame);
  }

  Protocol::socket socket_;
  Slab slab_;
  std::vector<Frame> queue_;
  size_t written_ = 0;  // Of the first frame in the queue.
  std::vector<asio::const_buffer> buffers_;
};

// The socket that a link starts as is all that TCP needs.
class TcpOpening final : public Opening {
 public:
  explicit TcpOpening(std::unique_ptr<Connection> connection)
      : connection_(std::move(connection)) {}

  std::unique_ptr<Connection> poll() override { return std::move(connection_); }

 private:
  std::unique_ptr<Connection> connection_;
};

class TcpTransport final : public Transport {
 public:
  explicit TcpTransport(size_t frame_bytes) : frame_bytes_(frame_bytes) {}

  std::unique_ptr<Opening> open(Descriptor socket, LinkEnd /*end*/,
                                std::optional<uint32_t> /*stream*/) override {
    return std::make_unique<TcpOpening>(
        std::make_unique<TcpConnection>(std::move(socket), frame_bytes_));
  }
  bool can_block() const override { return true; }
  std::string describe() const override { return "the kernel's sockets"; }

 private:
  size_t frame_bytes_;
};

}  // namespace

std::unique_ptr<Transport> make_tcp_transport(const LinkOptions& options) {
  return std::make_unique<TcpTransport>(options.frame_bytes);
}

}  // namespace swell
