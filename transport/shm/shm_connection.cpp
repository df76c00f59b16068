#include "transport/shm/shm_connection.hpp"

#include "transport/shm/cold_copy.hpp"

namespace swell::shm {

constexpr size_t flood_bytes = size_t{512} << 10;

bool ShmConnection::write(const Frame& frame) {
  if (written_ == out_->writer->records()) {
    const auto room = out_->writer->append(frame.wire_bytes(), RecordHeader::Kind::last);
    if (!room) return false;
    auto rest = copy_past_cache(frame.body, copy_bytes(bytes_of(frame.header), *room));
    for (const Bytes piece : frame.pieces) rest = copy_past_cache(piece, rest);
  }
  unpublished_bytes_ += frame.wire_bytes();
  ++written_;
  return true;
}

void ShmConnection::send(Frame frame) {
  if (!at_cap_.empty() || !write(frame)) at_cap_.push_back(std::move(frame));
}

bool ShmConnection::flush() {
  while (!at_cap_.empty() && write(at_cap_.front())) at_cap_.pop_front();
  const size_t fresh = std::exchange(unpublished_bytes_, 0);
  if (fresh + unannounced_bytes_ == 0) return false;
  Writer& writer = *out_->writer;
  if (!writer.has_reader(out_->reader)) throw ConnectionLost("the connection was closed");
  writer.publish(out_->reader, written_);
  unannounced_bytes_ += fresh;
  // Wake-ups are the only cost that grows with the readers. So under heavy load the wake-up is put
  // off until half of the channel is full, or until a flush brings less than flood_bytes.
  if (fresh < flood_bytes || unannounced_bytes_ >= writer.cap_bytes() / 2) {
    writer.wake(out_->reader);
    unannounced_bytes_ = 0;
  }
  return true;
}

bool ShmConnection::receive(std::vector<Frame>& frames) {
  size_t bytes = 0;
  // After the first frame, read only published records: a ConnectionLost now would discard
  // `frames`.
  while (bytes < max_receive_bytes && (bytes == 0 || in_.has_record())) {
    auto record = in_.read();
    if (!record) break;
    frames.push_back(read_frame(record->bytes, std::move(record->lease), frame_bytes_));
    bytes += record->bytes.size();
  }
  if (bytes == 0 && in_.ended()) throw ConnectionLost("the connection was closed");
  return bytes > 0;
}

bool ShmConnection::arm(WakeSet& wakes, bool for_frames) {
  Writer& writer = *out_->writer;
  if (unannounced_bytes_ > 0) return false;
  if (!at_cap_.empty() && (written_ < writer.records() || !writer.arm(wakes))) return false;
  return !for_frames || in_.arm(wakes);
}

}  // namespace swell::shm
