#include "transport/resume/resumable.hpp"

#include <algorithm>
#include <optional>

#include <boost/circular_buffer.hpp>
#include <fmt/format.h>

#include "transport/core/grant.hpp"
#include "transport/tcp/tcp_transport.hpp"

namespace swell {
namespace {

// The TCP connection on a link's current socket. Once that breaks, it moves nothing and throws no
// ConnectionLost until it is renewed.
class CurrentConnection {
 public:
  CurrentConnection(std::shared_ptr<Replacement> replacement, size_t frame_bytes)
      : replacement_(std::move(replacement)), frame_bytes_(frame_bytes) {
    renew();
  }

  // Switches to a new socket, if one has been offered. Frames queued on the old one are dropped.
  bool renew() {
    Socket socket = replacement_->take();
    if (!socket) return false;
    socket_ = std::move(socket);
    tcp_ = make_tcp_connection(socket_, frame_bytes_);
    broken_ = false;
    return true;
  }

  void send(Frame frame) { tcp_->send(std::move(frame)); }
  size_t unfinished() const { return tcp_->unfinished(); }
  bool flush() {
    return unless_broken([this] { return tcp_->flush(); });
  }
  bool receive(std::vector<Frame>& frames) {
    return unless_broken([&] { return tcp_->receive(frames); });
  }
  bool arm(WakeSet& wakes, bool for_frames) { return broken_ || tcp_->arm(wakes, for_frames); }

 private:
  template <class Call>
  bool unless_broken(Call call) try {
    return !broken_ && call();
  } catch (const ConnectionLost&) {
    socket_->hang_up();  // The sender's Reconnector watches for this.
    return broken_ = true;
  }

  std::shared_ptr<Replacement> replacement_;
  size_t frame_bytes_;
  Socket socket_;
  std::unique_ptr<Connection> tcp_;
  bool broken_ = false;
};

class ResumableSender final : public Connection {
 public:
  ResumableSender(const std::shared_ptr<Replacement>& replacement, size_t frame_bytes)
      : shared_(replacement), current_(replacement, frame_bytes) {}

  void send(Frame frame) override {
    if (retained_.full()) retained_.set_capacity(std::max<size_t>(16, 2 * retained_.size()));
    retained_.push_back(frame);
    shared_->sent.store(sent());
    has_sent_ = true;
    if (frame.header.confirm != Confirm::never && ++unconfirmed_ > most_to_copy) {
      confirm_up_to_ = sent();
    } else {
      frame.header.confirm = Confirm::never;
    }
    if (!resuming_) current_.send(std::move(frame));
  }

  size_t unfinished() const override {
    return resuming_ ? retained_.size() : current_.unfinished();
  }

  bool flush() override {
    const bool renewed = current_.renew();
    if (renewed) {
      resuming_ = true;
      ++reconnects_;
    }
    if (!std::exchange(has_sent_, false) && unconfirmed_ > 0) copy_unconfirmed();
    return current_.flush() || renewed;
  }

  bool receive(std::vector<Frame>& frames) override {
    const size_t first = frames.size();
    const bool moved = current_.receive(frames);
    for (const Frame& frame : std::span(frames).subspan(first)) {
      if (frame.header.kind == FrameKind::grant) acknowledge(read_grant(frame).received);
    }
    return moved;
  }

  bool arm(WakeSet& wakes, bool for_frames) override {
    return current_.arm(wakes, for_frames || awaits_grant());
  }

  ResumeStatus resume_status() const override {
    return {true, awaits_grant(), retained_.size(), reconnects_};
  }

 private:
  // Up to so many frames in a row, a copy of each costs less than a grant and the wake for it.
  static constexpr size_t most_to_copy = 4;

  // Releases the credits upstream that the frames hold, unless a grant is to come for them.
  void copy_unconfirmed() {
    unconfirmed_ = 0;
    for (FrameNumber number = std::max(acknowledged_, confirm_up_to_); number < sent(); ++number) {
      Frame& frame = retained_[number - acknowledged_];
      if (std::exchange(frame.header.confirm, Confirm::never) == Confirm::never) continue;
      Buffer copy = copies_.take(frame.header.length);
      const Bytes body = copy.bytes().first(frame.header.length);
      auto rest = copy_bytes(frame.body, copy.bytes());
      for (const Bytes piece : frame.pieces) rest = copy_bytes(piece, rest);
      frame = {frame.header, body, {}, copy.into_lease()};
    }
  }

  FrameNumber sent() const { return acknowledged_ + retained_.size(); }
  bool awaits_grant() const { return resuming_ || confirm_up_to_ > acknowledged_; }

  void acknowledge(FrameNumber received) {
    if (received > sent() || (resuming_ && received < acknowledged_)) {
      throw Malformed(fmt::format("a grant with {} frames received, expected from {} to {}",
                                  received, acknowledged_, sent()));
    }
    for (; acknowledged_ < received; ++acknowledged_) retained_.pop_front();
    shared_->acknowledged.store(acknowledged_);
    if (!std::exchange(resuming_, false)) return;
    for (const Frame& frame : retained_) current_.send(frame);
  }

  std::shared_ptr<Replacement> shared_;
  CurrentConnection current_;
  FrameNumber acknowledged_ = 0;
  boost::circular_buffer<Frame> retained_;  // Every frame sent from number `acknowledged_` on.
  FrameNumber confirm_up_to_ = 0;           // One past the last frame with `confirm` set.
  bool resuming_ = false;                   // The socket is new, and has brought no grant yet.
  uint64_t reconnects_ = 0;
  // Frames that have asked for a grant, since a flush last found none new.
  size_t unconfirmed_ = 0;
  bool has_sent_ = false;  // Since the last flush.
  BufferPool copies_;
};

class ResumableReceiver final : public Connection {
 public:
  ResumableReceiver(std::shared_ptr<Replacement> replacement, size_t frame_bytes)
      : current_(std::move(replacement), frame_bytes) {}

  // The link's own grants acknowledge everything received, so they leave nothing owed.
  void send(Frame grant) override {
    stream_ = grant.header.stream;
    limit_ = read_grant(grant).limit;
    owes_grant_ = false;
    current_.send(std::move(grant));
  }

  size_t unfinished() const override { return current_.unfinished(); }

  bool flush() override {
    const bool renewed = current_.renew();
    owes_grant_ |= renewed;
    if (can_repeat_grant()) send(make_grant(grant_pool_, stream_, {*limit_, received_}));
    return current_.flush() || renewed;
  }

  bool receive(std::vector<Frame>& frames) override {
    const size_t first = frames.size();
    const bool moved = current_.receive(frames);
    for (const Frame& frame : std::span(frames).subspan(first)) {
      ++received_;
      owes_grant_ |= frame.header.confirm != Confirm::never;
    }
    return moved;
  }

  bool arm(WakeSet& wakes, bool for_frames) override {
    return !can_repeat_grant() && current_.arm(wakes, for_frames);
  }

  ResumeStatus resume_status() const override { return {.resumable = true}; }

 private:
  // Grants are absolute, so at most one need be queued.
  bool can_repeat_grant() const { return owes_grant_ && limit_ && current_.unfinished() == 0; }

  CurrentConnection current_;
  BufferPool grant_pool_;
  uint32_t stream_ = 0;
  std::optional<FrameNumber> limit_;  // The limit in the link's latest grant.
  FrameNumber received_ = 0;
  bool owes_grant_ = false;  // The socket is new, or a frame had `confirm` set.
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

std::unique_ptr<Connection> make_resumable(LinkEnd end, std::shared_ptr<Replacement> replacement,
                                           size_t frame_bytes) {
  if (end == LinkEnd::sender) return std::make_unique<ResumableSender>(replacement, frame_bytes);
  return std::make_unique<ResumableReceiver>(std::move(replacement), frame_bytes);
}

}  // namespace swell
