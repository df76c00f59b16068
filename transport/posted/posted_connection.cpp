#include "transport/posted/posted_connection.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <utility>

#include "transport/core/grant.hpp"
#include "transport/posted/staging.hpp"

namespace swell {

PostedConnection::PostedConnection(std::shared_ptr<Region> region,
                                   std::unique_ptr<Endpoint> endpoint, Socket socket,
                                   size_t frame_bytes)
    : region_(std::move(region)),
      sending_(region_->sends()),
      endpoint_(std::move(endpoint)),
      socket_(std::move(socket)),
      frame_bytes_(frame_bytes),
      lengths_(region_->receives()),
      wanted_(region_->receives()) {
  for (SlotId slot = 0; slot < region_->receives() + region_->sends(); ++slot) {
    (slot < region_->receives() ? unposted_ : free_sends_).push_back(slot);
  }
}

size_t PostedConnection::unfinished() const { return queued_.size() + frames_under_way_; }

// A smaller window needs fewer buffers, and fewer buffers stay in the cache.
void PostedConnection::send(Frame frame) {
  if (frame.header.kind == FrameKind::grant) {
    const Grant grant = read_grant(frame);
    wanted_ = grant.limit - grant.received;
  }
  queued_.push_back(std::move(frame));
}

bool PostedConnection::post_receives() {
  region_->reclaim(unposted_);
  const auto has_enough = [this] { return unposted_.empty() || posted_.size() >= wanted_; };
  while (!has_enough() &&
         endpoint_->try_receive(region_->buffer(unposted_.back()), unposted_.back())) {
    posted_.push_back(unposted_.back());
    unposted_.pop_back();
  }
  return has_enough();
}

void PostedConnection::fit_messages_to(size_t peer_buffer_bytes) {
  message_bytes_ = std::min(peer_buffer_bytes, region_->buffer(region_->receives()).size());
}

bool PostedConnection::poll() {
  completed_.clear();
  endpoint_->poll(completed_);
  for (const auto& [slot, length] : completed_) {
    if (slot < region_->receives()) {
      lengths_[slot] = length;
    } else {
      Sending& sent = sending_[slot - region_->receives()];
      frames_under_way_ -= sent.frames;
      sent.leases.clear();
      free_sends_.push_back(slot);
    }
  }
  return !completed_.empty();
}

bool PostedConnection::start_send() {
  if (queued_.empty() || free_sends_.empty() || !post_receives()) return false;
  const SlotId slot = free_sends_.back();
  const auto [frames, in_place] = stage_frames(queued_, region_->buffer(slot).first(message_bytes_),
                                               endpoint_->max_pieces(), message_);
  if (!endpoint_->try_send(message_, slot)) return false;
  Sending& sending = sending_[slot - region_->receives()];
  frames_under_way_ += sending.frames = frames;
  for (size_t i = 0; i < frames; ++i, queued_.pop_front()) {
    if (in_place) sending.leases.push_back(std::move(queued_.front().lease));
  }
  free_sends_.pop_back();
  return true;
}

bool PostedConnection::flush() {
  bool moved = false;
  while (unfinished() > 0) {
    bool started = false;
    while (start_send()) started = true;
    if (!poll() && !started) break;
    moved = true;
  }
  return moved;
}

bool PostedConnection::receive(std::vector<Frame>& frames) {
  bool moved = false;
  for (size_t bytes = 0; bytes < max_receive_bytes;) {
    if (!has_arrival()) {
      if (!poll()) break;
      moved = true;
      continue;
    }
    const SlotId slot = posted_.front();
    posted_.pop_front();
    const Bytes message = region_->buffer(slot).first(*std::exchange(lengths_[slot], std::nullopt));
    read_message(message, region_->lend(slot), frame_bytes_, frames);
    bytes += message.size();
    moved = true;
  }
  return moved;
}

bool PostedConnection::arm(WakeSet& wakes, bool for_frames) {
  const auto has_work = [&] { return for_frames && has_arrival(); };
  const bool expecting = for_frames || unfinished() > 0;
  if (has_work()) return false;
  if (expecting) {
    if (std::array<std::byte, 1> byte{}; socket_->read(byte) > 0) {
      throw Malformed("bytes on a connection that was to stay silent");
    }
    wakes.watch(socket_->descriptor(), POLLIN);
  }
  // A library that was busy with nothing under way will signal no completion: just try again.
  if (!queued_.empty() && free_sends_.size() == region_->sends()) wakes.spin = true;
  if (endpoint_->arm(wakes, expecting)) return true;
  poll();
  return false;
}

}  // namespace swell
