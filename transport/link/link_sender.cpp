#include "transport/link/link_sender.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "transport/core/invariant.hpp"

namespace swell {

namespace {

void count_stall(Counter& total_ns, std::atomic<Instant>& counted, Instant now, bool goes_on) {
  const Instant before = counted.load(std::memory_order_relaxed);
  if (before != never) total_ns.add(static_cast<uint64_t>((now - before).count()));
  counted.store(goes_on ? now : never, std::memory_order_relaxed);
}

}  // namespace

LinkSender::LinkSender(std::unique_ptr<Connection> connection, uint32_t stream,
                       const LinkOptions& options, LinkCounters& counters)
    : connection_(std::move(connection)), stream_(stream), options_(options), counters_(counters) {
  counters_.shares_memory = connection_->shares_memory();
}

bool LinkSender::make_room(Instant now) {
  if (!has_credit()) read_grants();
  if (!has_buffer()) moved_ |= connection_->flush();
  // The wait for the first grant is part of starting, not a stall.
  count_stall(counters_.credit_stall_ns, counters_.credit_stall_counted, now,
              !has_credit() && limit_ > 0);
  count_stall(counters_.write_stall_ns, counters_.write_stall_counted, now,
              has_credit() && !has_buffer());
  return has_credit() && has_buffer();
}

void LinkSender::read_grants() {
  moved_ |= connection_->receive(grants_);
  for (const Frame& frame : grants_) on_grant(frame);
  grants_.clear();
}

void LinkSender::on_grant(const Frame& frame) {
  if (frame.header.kind != FrameKind::grant || frame.header.stream != stream_) {
    throw Malformed(fmt::format("kind {} on stream {}, expected a grant on stream {}",
                                fmt::underlying(frame.header.kind), frame.header.stream, stream_));
  }
  const auto grant = read_grant(frame);
  if (grant.received > next_ || grant.released > grant.received ||
      grant.limit > grant.received + options_.buffers) {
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
  const ResumeStatus status = connection_->resume_status();
  if (const uint64_t counted = counters_.reconnects.get(); status.reconnects > counted)
    counters_.reconnects.add(status.reconnects - counted);
  // Reading grants before the credits run out frees retained frames while they are still in cache.
  if (status.awaits_grant || (moved_ && status.retained_frames > 2 * options_.every)) read_grants();
  moved_ |= connection_->flush();
  return std::exchange(moved_, false);
}

bool LinkSender::arm(WakeSet& wakes, bool frame_waiting) {
  if (frame_waiting && has_credit() && has_buffer()) return false;
  return connection_->arm(wakes, frame_waiting && !has_credit());
}

}  // namespace swell
