#include "transport/link/link_receiver.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include <fmt/format.h>

namespace swell {

// The initial size of a TCP socket's receive buffer on Linux.
constexpr double socket_buffer_bytes = 128 << 10;

// One slot for each credit. Credit returns in frame order, so the frames in use are always
// consecutive, which also bounds the transport's memory that they pin.
class LinkReceiver::CreditRing : public std::enable_shared_from_this<CreditRing> {
 public:
  CreditRing(size_t buffers, Doorbell& bell) : on_release(bell), slots_(buffers) {}

  Lease hold(FrameNumber number, Lease bytes) {
    Slot& slot = slots_[number % slots_.size()];
    slot.bytes = std::move(bytes);
    slot.ring = shared_from_this();
    slot.held.store(true, std::memory_order_relaxed);
    return Lease(&slot);
  }

  bool is_held(FrameNumber number) const { return slots_[number % slots_.size()].held.load(); }

  Waiter on_release;

 private:
  struct Slot final : Leasable {
    void on_release() noexcept override {
      const auto owner = std::move(ring);
      bytes = {};
      held.store(false);
      owner->on_release.notify();
    }

    // The receiver's thread owns these fields while `held` is false, and the leaseholders while it
    // is true.
    Lease bytes;
    std::shared_ptr<CreditRing> ring;
    std::atomic<bool> held{false};
  };

  std::vector<Slot> slots_;
};

LinkReceiver::LinkReceiver(std::unique_ptr<Connection> connection, uint32_t stream,
                           const LinkOptions& options, Doorbell& bell)
    : connection_(std::move(connection)),
      stream_(stream),
      options_(options),
      ring_(std::make_shared<CreditRing>(options.buffers, bell)) {}

bool LinkReceiver::receive(std::vector<Frame>& frames) {
  frames.clear();
  const bool moved = connection_->receive(frames);
  for (Frame& frame : frames) {
    check(frame.header);
    // A frame larger than the socket's buffer could stall the sender unseen, so it counts as a full
    // backlog.
    if (static_cast<double>(options_.frame_bytes) > socket_buffer_bytes) ++intake_;
    // Half of the credits may be with frames that were released while the reader slept.
    intake_ += std::max(2.0 / options_.buffers,
                        static_cast<double>(frame.wire_bytes()) / socket_buffer_bytes);
    frame.lease = ring_->hold(received_++, std::move(frame.lease));
    if (frame.header.confirm == Confirm::release) lent_until_ = received_;
    usual_frame_bytes_ = (7 * usual_frame_bytes_ + frame.wire_bytes()) / 8;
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

// Shared memory has no socket to copy through, and gains nothing from a smaller window.
FrameNumber LinkReceiver::window() const {
  constexpr size_t fewest = 4;
  if (options_.window_bytes == 0 || connection_->shares_memory()) return options_.buffers;
  const size_t fitting = options_.window_bytes / std::max<size_t>(usual_frame_bytes_, 1);
  return std::min<size_t>(std::max(fitting, fewest), options_.buffers);
}

FrameNumber LinkReceiver::every() const {
  const FrameNumber credits = window();
  return credits == options_.buffers ? options_.every
                                     : std::min<FrameNumber>(options_.every, credits / 4 + 1);
}

bool LinkReceiver::grant_is_due() {
  while (released_ < received_ && !ring_->is_held(released_)) ++released_;
  const FrameNumber fresh = limit() - granted_;
  // One queued grant is enough, since the next one covers every release in between.
  return connection_->unfinished() == 0 && (fresh >= every() || (fresh > 0 && sender_is_short()) ||
                                            (has_loans() && released_ > told_released_));
}

bool LinkReceiver::grant() {
  const bool due = grant_is_due();
  if (due) {
    granted_ = limit();
    told_released_ = released_;
    connection_->send(make_grant(grant_pool_, stream_, {granted_, received_, released_}));
  }
  return connection_->flush() || due;
}

bool LinkReceiver::arm(WakeSet& wakes, bool for_frames) {
  // A sender that has credit will send more, and that wakes this thread anyway.
  if (sender_is_short() || has_loans()) ring_->on_release.want();
  return !grant_is_due() && connection_->arm(wakes, for_frames);
}

}  // namespace swell
