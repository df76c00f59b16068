#include "engine/wire/unpacker.hpp"

#include <utility>

#include <fmt/format.h>

#include "engine/wire/encoding.hpp"
#include "engine/wire/packer.hpp"

namespace swell {

void Unpacker::unpack(Frame frame) {
  const FrameHeader& header = frame.header;
  check_order(header);
  if (header.continued == 0 && !gathering_) {
    return unpack_message(header.kind, frame.body, std::move(frame.lease));
  }
  append_fragment(frame.body);
  gathering_ = header.kind;
  if (header.continued != 0) return;
  gathering_.reset();
  const Bytes message = gathered_.bytes().first(std::exchange(gathered_bytes_, 0));
  unpack_message(header.kind, message, gathered_.into_lease());
}

void Unpacker::check_order(const FrameHeader& header) const {
  const auto expect = [&header](bool met, const char* what) {
    if (met) return;
    throw Malformed(fmt::format("kind {}, expected {}", fmt::underlying(header.kind), what));
  };
  expect(!ended_, "nothing after the end");
  expect(!gathering_ || header.kind == gathering_, "the rest of a message");
  expect(out_.schema() != nullptr || header.kind == FrameKind::held, "nothing before it is bound");
  expect(header.kind == FrameKind::data || header.kind == FrameKind::held ||
             (header.kind == FrameKind::barrier && takes_barriers_) ||
             header.kind == FrameKind::end,
         "data or the end");
}

void Unpacker::append_fragment(Bytes fragment) {
  const size_t needed = gathered_bytes_ + fragment.size();
  if (needed > max_message_bytes) {
    throw Malformed(fmt::format("a message of over {} bytes", max_message_bytes));
  }
  if (needed > gathered_.bytes().size()) {
    Buffer larger = pool_.take(needed);  // Sizes are powers of two, so this happens rarely.
    copy_bytes(gathered_.bytes().first(gathered_bytes_), larger.bytes());
    gathered_ = std::move(larger);
  }
  copy_bytes(fragment, gathered_.bytes().subspan(gathered_bytes_));
  gathered_bytes_ = needed;
}

void Unpacker::unpack_message(FrameKind kind, Bytes message, Lease lease) {
  ByteReader in(message);
  if (kind == FrameKind::held) {
    held_ = Duration(in.get<int64_t>());
    if (held_ < Duration::zero()) throw Malformed("rows held for less than no time");
    return;
  }
  if (kind == FrameKind::barrier) return out_.emit(Barrier{in.get<uint64_t>()});
  if (kind == FrameKind::end) {
    ended_ = true;
    return out_.emit(in.get_enum(EndReason::failed, "reason for the end"));
  }
  if (!layouts_) {
    layouts_ = out_.schema()->layouts();
    timed_ = out_.schema()->is_timed();
  }
  arena_.keep(std::move(lease));
  // Only the frame's last watermark is passed on, but the end of idleness goes before its rows.
  std::optional<Watermark> last;
  while (in.remaining() > 0) {
    const auto watermark = timed_ ? decode_watermark(in) : std::nullopt;
    if (!watermark) {
      batches_.push_back(decode_batch(*layouts_, in, arena_));
      continue;
    }
    if (!watermark->idle && passed_on_.idle)
      out_.emit(passed_on_ = {std::min(passed_on_.time, watermark->time)});
    last = watermark;
  }
  const Lease shared = arena_.seal();
  for (Batch& batch : batches_) {
    batch.lease = shared;
    out_.emit(std::move(batch));
  }
  batches_.clear();
  if (last) out_.emit(passed_on_ = *last);
}

}  // namespace swell
