#include "transport/shm/shm_connection.hpp"

#include "transport/core/grant.hpp"

namespace swell::shm {

constexpr size_t flood_bytes = size_t{512} << 10;

ShmConnection::ShmConnection(std::unique_ptr<ReaderSlot> out, Reader in, Descriptor socket,
                             std::shared_ptr<PageDirectory> directory, size_t frame_bytes)
    : out_(std::move(out)),
      in_(std::move(in)),
      socket_(std::move(socket)),
      directory_(std::move(directory)),
      frame_bytes_(frame_bytes) {
  directory_->add(in_.pages());
}

// The release of a loan wakes the lender, which costs as much as copying a few frames does. One
// copy for several readers is cheap already.
bool ShmConnection::is_worth_lending(const Frame& frame) const {
  return frame.header.confirm == Confirm::arrival && frame.pieces.empty() &&
         out_->writer->readers() == 1 &&
         std::max(last_flush_bytes_, unpublished_bytes_) >= flood_bytes / 2;
}

bool ShmConnection::write(const Frame& frame) {
  if (written_ == out_->writer->records()) {
    const auto reference = is_worth_lending(frame) ? lender_.refer_to(frame.body) : std::nullopt;
    const auto room = out_->writer->append(
        reference ? sizeof frame.header + sizeof *reference : frame.wire_bytes(),
        RecordHeader::Kind::last);
    if (!room) return false;
    FrameHeader header = frame.header;
    header.confirm = reference ? Confirm::release : Confirm::never;
    auto rest = copy_bytes(reference ? bytes_of(*reference) : frame.body,
                           copy_bytes(bytes_of(header), *room));
    for (const Bytes piece : frame.pieces) rest = copy_bytes(piece, rest);
    if (reference) lender_.hold(header.sequence, frame.lease);
  }
  has_sent_end_ = frame.header.kind == FrameKind::end;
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
  if (fresh > 0) last_flush_bytes_ = fresh;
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

// After the end, the peer may leave without releasing its last loans.
bool ShmConnection::receive(std::vector<Frame>& frames) try {
  return read(frames);
} catch (const ConnectionLost&) {
  lender_.abandon();
  if (!has_sent_end_) throw;
  return false;
}

Frame ShmConnection::frame_in(Record record) {
  const FrameHeader header = read_header(record.bytes, frame_bytes_);
  if (header.confirm == Confirm::release)
    return borrower_.follow(header,
                            ByteReader(record.bytes.subspan(sizeof header)).get<Reference>());
  Frame frame = read_frame(record.bytes, std::move(record.lease), frame_bytes_);
  if (header.kind == FrameKind::grant) lender_.release(read_grant(frame).released);
  return frame;
}

bool ShmConnection::read(std::vector<Frame>& frames) {
  size_t bytes = 0;
  // After the first frame, read only published records: a ConnectionLost now would discard
  // `frames`.
  while (bytes < max_receive_bytes && (bytes == 0 || in_.has_record())) {
    auto record = in_.read();
    if (!record) break;
    frames.push_back(frame_in(std::move(*record)));
    bytes += frames.back().wire_bytes();
  }
  if (bytes == 0 && in_.ended()) throw ConnectionLost("the connection was closed");
  return bytes > 0;
}

bool ShmConnection::arm(WakeSet& wakes, bool for_frames) {
  Writer& writer = *out_->writer;
  if (unannounced_bytes_ > 0) return false;
  if (!at_cap_.empty() && (written_ < writer.records() || !writer.arm(wakes))) return false;
  return !(for_frames || lender_.has_loans()) || in_.arm(wakes);
}

}  // namespace swell::shm
