#include "transport/link/resumable.hpp"

#include "transport/link/grant.hpp"
#include "transport/tcp/tcp_transport.hpp"

namespace swell {
namespace {

class Resumable final : public Connection {
 public:
  Resumable(std::shared_ptr<Replacement> handover, size_t frame_bytes)
      : handover_(std::move(handover)), frame_bytes_(frame_bytes) {
    renew();
  }

  bool resumable() const override { return true; }

  bool renew() override {
    Socket socket = handover_->take();
    if (!socket) return false;
    socket_ = std::move(socket);
    connection_ = make_tcp_connection(socket_, frame_bytes_);
    broken_ = false;
    return true;
  }

  void send(Frame frame) override {
    if (frame.header.kind != FrameKind::grant) handover_->sent.store(frame.header.sequence + 1);
    connection_->send(std::move(frame));
  }
  size_t unfinished() const override { return connection_->unfinished(); }

  bool flush() override {
    return attempt([this] { return connection_->flush(); });
  }
  bool receive(std::vector<Frame>& frames) override {
    const bool moved = attempt([&] { return connection_->receive(frames); });
    if (!frames.empty() && frames.back().header.kind == FrameKind::grant)
      handover_->confirmed.store(ByteReader(frames.back().body).get<Grant>().received);
    return moved;
  }
  bool arm(WakeSet& wakes, bool for_frames) override {
    return broken_ || connection_->arm(wakes, for_frames);
  }

 private:
  template <class Call>
  bool attempt(Call call) try {
    return !broken_ && call();
  } catch (const ConnectionLost&) {
    // This is how the control threads at both ends hear of it.
    socket_->hang_up();
    return broken_ = true;
  }

  std::shared_ptr<Replacement> handover_;
  size_t frame_bytes_;
  Socket socket_;
  std::unique_ptr<Connection> connection_;
  bool broken_ = false;
};

}  // namespace

void Replacement::offer(Socket socket) {
  const std::scoped_lock lock(mutex_);
  socket_ = std::move(socket);
  offered_.store(true);
}

Socket Replacement::take() {
  if (!offered_.load()) return {};
  const std::scoped_lock lock(mutex_);
  offered_.store(false);
  return std::exchange(socket_, {});
}

std::unique_ptr<Connection> make_resumable(std::shared_ptr<Replacement> handover,
                                           size_t frame_bytes) {
  return std::make_unique<Resumable>(std::move(handover), frame_bytes);
}

}  // namespace swell
