#include "transport/link/link_sender.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "transport/core/invariant.hpp"

namespace swell {

LinkSender::LinkSender(std::unique_ptr<Connection> connection, uint32_t stream,
                       const LinkOptions& options, LinkCounters& counters)
    : connection_(std::move(connection)), stream_(stream), options_(options), counters_(counters) {
  counters_.shares_memory = connection_->shares_memory();
}

bool LinkSender::make_room(Instant now) {
  if (!has_credit()) {
    moved_ |= connection_->receive(grants_);
    for (const Frame& frame : grants_) on_grant(frame);
    grants_.clear();
    if (stalled_since_) {
      counters_.credit_stall_ns.add(static_cast<uint64_t>((now - *stalled_since_).count()));
    }
    // The wait for the first grant is part of starting, not a stall.
    stalled_since_ = has_credit() || limit_ == 0 ? std::nullopt : std::optional(now);
  }
  if (!has_buffer()) moved_ |= connection_->flush();
  return has_credit() && has_buffer();
}

void LinkSender::on_grant(const Frame& frame) {
  if (frame.header.kind != FrameKind::grant || frame.header.stream != stream_) {
    throw Malformed(fmt::format("kind {} on stream {}, expected a grant on stream {}",
                                fmt::underlying(frame.header.kind), frame.header.stream, stream_));
  }
  const auto grant = ByteReader(frame.body).get<Grant>();
  if (grant.received > next_ || grant.limit > grant.received + options_.buffers) {
    throw Malformed(fmt::format("a grant up to frame {} with {} received, when {} were sent",
                                grant.limit, grant.received, next_));
  }
  limit_ = std::max(limit_, grant.limit);
  counters_.credit_messages.add();
}

void LinkSender::send(Frame frame) {
  ensure(has_credit(), "a frame is sent on credit");
  frame.header.stream = stream_;
  frame.header.sequence = next_++;
  counters_.frames.add();
  counters_.bytes.add(frame.wire_bytes());
  connection_->send(std::move(frame));
  moved_ = true;
}

bool LinkSender::flush() {
  moved_ |= connection_->flush();
  return std::exchange(moved_, false);
}

bool LinkSender::arm(WakeSet& wakes, bool frame_waiting) {
  if (frame_waiting && has_credit() && has_buffer()) return false;
  return connection_->arm(wakes, frame_waiting && !has_credit());
}

}  // namespace swell
