#include "transport/tcp/tcp_transport.hpp"

#include <algorithm>

#include "transport/tcp/slab.hpp"

namespace swell {
namespace {

constexpr size_t pieces_per_write = 128;

class TcpConnection final : public Connection {
 public:
  TcpConnection(Socket socket, size_t frame_bytes)
      : socket_(std::move(socket)), slab_(frame_bytes) {}

  void send(Frame frame) override { queue_.push_back(std::move(frame)); }
  size_t unfinished() const override { return queue_.size(); }

  bool flush() override {
    bool any = false;
    while (!queue_.empty()) {
      const size_t bytes = socket_->write(unwritten());
      if (bytes == 0) break;
      any = true;
      retire(bytes);
    }
    return any;
  }

  bool receive(std::vector<Frame>& frames) override {
    const size_t bytes = socket_->read(slab_.room());
    if (bytes > 0) slab_.fill(bytes, frames);
    return bytes > 0;
  }

  bool arm(WakeSet& wakes, bool for_frames) override {
    const int events = (for_frames ? POLLIN : 0) | (queue_.empty() ? 0 : POLLOUT);
    if (events != 0) wakes.watch(socket_->descriptor(), static_cast<short>(events));
    return !(for_frames && socket_->has_unread());
  }

 private:
  std::span<const Bytes> unwritten() {
    pieces_.clear();
    size_t skip = written_;
    const auto add = [&](Bytes piece) {
      const size_t skipped = std::min(skip, piece.size());
      skip -= skipped;
      if (skipped < piece.size()) pieces_.push_back(piece.subspan(skipped));
    };
    for (const Frame& frame : queue_) {
      if (pieces_.size() >= pieces_per_write) break;
      add(bytes_of(frame.header));
      add(frame.body);
      std::ranges::for_each(frame.pieces, add);
    }
    return pieces_;
  }

  void retire(size_t bytes) {
    written_ += bytes;
    auto frame = queue_.begin();
    for (; frame != queue_.end() && written_ >= frame->wire_bytes(); ++frame) {
      written_ -= frame->wire_bytes();
    }
    queue_.erase(queue_.begin(), frame);
  }

  Socket socket_;
  Slab slab_;
  std::vector<Frame> queue_;
  size_t written_ = 0;  // Bytes written of the first frame in the queue.
  std::vector<Bytes> pieces_;
};

// TCP needs no set-up beyond the link's authenticated socket.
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

  std::unique_ptr<Opening> open(Socket socket, LinkEnd /*end*/,
                                std::optional<uint32_t> /*stream*/) override {
    return std::make_unique<TcpOpening>(make_tcp_connection(std::move(socket), frame_bytes_));
  }
  bool can_block() const override { return true; }
  std::string describe() const override { return "the kernel's sockets"; }

 private:
  size_t frame_bytes_;
};

}  // namespace

std::unique_ptr<Connection> make_tcp_connection(Socket socket, size_t frame_bytes) {
  return std::make_unique<TcpConnection>(std::move(socket), frame_bytes);
}

std::unique_ptr<Transport> make_tcp_transport(const LinkOptions& options) {
  return std::make_unique<TcpTransport>(options.frame_bytes);
}

}  // namespace swell
