#include "transport/link/link_receiver.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include <fmt/format.h>

namespace swell {

// What Linux gives a TCP socket at first.
constexpr double socket_buffer_bytes = 128 << 10;

// A slot for each frame that may be in use. Credit returns in frame order, so the frames in use
// are always neighbours, and the transport's memory that they pin is bounded too.
class LinkReceiver::Window : public std::enable_shared_from_this<Window> {
 public:
  Window(size_t buffers, Doorbell& bell) : on_release(bell), slots_(buffers) {}

  Lease hold(FrameNumber number, Lease bytes) {
    Slot& slot = slots_[number % slots_.size()];
    slot.bytes = std::move(bytes);
    slot.window = shared_from_this();
    slot.held.store(true, std::memory_order_relaxed);
    return Lease(&slot);
  }

  bool is_held(FrameNumber number) const { return slots_[number % slots_.size()].held.load(); }

  Waiter on_release;

 private:
  struct Slot final : Leasable {
    void on_release() noexcept override {
      const auto owner = std::move(window);
      bytes = {};
      held.store(false);
      owner->on_release.notify();
    }

    // The receiver owns these while `held` is false, and the last leaseholder until then.
    Lease bytes;
    std::shared_ptr<Window> window;
    std::atomic<bool> held{false};
  };

  std::vector<Slot> slots_;
};

LinkReceiver::LinkReceiver(std::unique_ptr<Connection> connection, uint32_t stream,
                           const LinkOptions& options, Doorbell& bell)
    : connection_(std::move(connection)),
      stream_(stream),
      options_(options),
      window_(std::make_shared<Window>(options.buffers, bell)) {}

bool LinkReceiver::receive(std::vector<Frame>& frames) {
  frames.clear();
  const bool moved = connection_->receive(frames);
  for (Frame& frame : frames) {
    check(frame.header);
    must_confirm_ |= frame.header.confirm != 0;
    // Only whole frames are seen, so one that might not fit the buffer must not be left there.
    if (static_cast<double>(options_.frame_bytes) > socket_buffer_bytes) ++intake_;
    // Half of the credits may be with frames that were released while the reader slept.
    intake_ += std::max(2.0 / options_.buffers,
                        static_cast<double>(frame.wire_bytes()) / socket_buffer_bytes);
    frame.lease = window_->hold(received_++, std::move(frame.lease));
  }
  return moved;
}

void LinkReceiver::check(const FrameHeader& header) const {
  if (header.stream != stream_ || header.epoch != 0 || header.sequence != received_) {
    throw Malformed(fmt::format("number {} of stream {} in epoch {}, expected {} of {} in 0",
                                header.sequence, header.stream, header.epoch, received_, stream_));
  }
  if (received_ >= granted_) throw Malformed(fmt::format("number {} had no credit", received_));
}

bool LinkReceiver::grant_is_due() {
  while (released_ < received_ && !window_->is_held(released_)) ++released_;
  const FrameNumber fresh = released_ + options_.buffers - granted_;
  // One grant at a time is enough, since the next will cover all that came since.
  return connection_->unfinished() == 0 &&
         (must_confirm_ || fresh >= options_.every || (fresh > 0 && sender_is_short()));
}

bool LinkReceiver::grant() {
  must_confirm_ |= connection_->renew();
  const bool due = grant_is_due();
  if (due) {
    must_confirm_ = false;
    granted_ = released_ + options_.buffers;
    const Grant grant{granted_, received_};
    Buffer buffer = grant_pool_.take(sizeof grant);
    const auto body = buffer.bytes().first(sizeof grant);
    std::memcpy(body.data(), &grant, sizeof grant);
    connection_->send(
        {.header = {.kind = FrameKind::grant, .stream = stream_, .length = sizeof grant},
         .body = body,
         .lease = buffer.into_lease()});
  }
  return connection_->flush() || due;
}

bool LinkReceiver::arm(WakeSet& wakes, bool for_frames) {
  // A sender that has credit will send more, and that wakes this thread anyway.
  if (sender_is_short()) window_->on_release.want();
  return !grant_is_due() && connection_->arm(wakes, for_frames);
}

}  // namespace swell
