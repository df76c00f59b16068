#include "engine/wire/packer.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "engine/wire/encoding.hpp"

namespace swell {
namespace {

FrameHeader header_for(FrameKind kind, size_t length, Confirm confirm = Confirm::never) {
  return {.kind = kind, .confirm = confirm, .length = static_cast<uint32_t>(length)};
}

}  // namespace

Packer::Packer(size_t frame_bytes, bool coalesce, Outlet<Frame>& out, bool may_hold_credits)
    : capacity_(body_capacity(frame_bytes)),
      coalesce_(coalesce),
      confirm_in_place_(may_hold_credits ? Confirm::arrival : Confirm::never),
      out_(out) {}

void Packer::pack(const Message& message) {
  match(
      message, [this](const Batch& batch) { pack_batch(batch); },
      [this](const Watermark& watermark) {
        watermark_ = watermark;
        if (watermark.idle != idle_ || ++watermarks_passed_over_ == 16) pack_watermark();
      },
      [this](const Held& held) { send_copy_of(FrameKind::held, bytes_of(held.most.count())); },
      [this](const Barrier& barrier) { send_copy_of(FrameKind::barrier, bytes_of(barrier.epoch)); },
      [this](const EndReason& reason) { send_copy_of(FrameKind::end, bytes_of(reason)); });
}

void Packer::pack_watermark() {
  end_run();
  encode_watermark(*watermark_, room_for_copy(encoded_watermark_bytes).data());
  idle_ = std::exchange(watermark_, std::nullopt)->idle;
  watermarks_passed_over_ = 0;
}

void Packer::pack_batch(const Batch& batch) {
  if (const Bytes encoded = encoded_form(batch); !encoded.empty() && encoded.size() <= capacity_) {
    return add_to_run(encoded, batch.lease);
  }
  end_run();
  const size_t whole = encoded_size(batch.columns, batch.rows);
  if (whole <= capacity_) {
    // A copy is worth making if it fills a frame better, or frees much more memory than it takes.
    const bool large = 4 * whole >= std::max(capacity_, batch.weight);
    return large && batch.rows.is_prefix() ? send_in_place(batch, whole)
                                           : copy(batch.columns, batch.rows, whole);
  }
  // How many of `rows`, which take `size` bytes, would fit if they were all alike.
  const auto share = [this](size_t rows, size_t size) {
    return static_cast<uint32_t>(std::max<size_t>(1, rows * capacity_ / size));
  };
  for (uint32_t from = 0; from < batch.size();) {
    Selection rows =
        batch.rows.slice(from, std::min(share(batch.size(), whole), batch.size() - from));
    size_t size = encoded_size(batch.columns, rows);
    while (size > capacity_ && rows.count > 1) {
      rows.count = share(rows.count, size);
      size = encoded_size(batch.columns, rows);
    }
    copy(batch.columns, rows, size);
    from += rows.count;
  }
}

void Packer::add_to_run(Bytes encoded, const Lease& lease) {
  if (run_.data() + run_.size() == encoded.data() && run_.size() + encoded.size() <= capacity_) {
    run_ = {run_.data(), run_.size() + encoded.size()};
    return;
  }
  end_run();
  run_ = encoded;
  run_lease_ = lease;
  if (!coalesce_) flush();
}

void Packer::end_run() {
  if (run_.empty()) return;
  if (4 * run_.size() >= capacity_) {
    send_copies();
    out_.push({header_for(FrameKind::data, run_.size(), confirm_in_place_), run_, {}, run_lease_},
              run_.size());
  } else {
    copy_bytes(run_, room_for_copy(run_.size()));
  }
  run_ = {};
  run_lease_ = {};
}

void Packer::send_in_place(const Batch& batch, size_t size) {
  send_copies();
  const auto pieces = encode_in_place(batch, arena_);
  arena_.keep(batch.lease);
  out_.push({header_for(FrameKind::data, size, confirm_in_place_), {}, pieces, arena_.seal()},
            size);
}

void Packer::copy(std::span<const Column> columns, Selection rows, size_t size) {
  if (size > capacity_) {
    const Buffer buffer = take_for_message(size);
    encode_batch(columns, rows, buffer.bytes().data());
    return send_continued(FrameKind::data, buffer.bytes().first(size), buffer.lease());
  }
  encode_batch(columns, rows, room_for_copy(size).data());
  if (!coalesce_) send_copies();
}

std::span<std::byte> Packer::room_for_copy(size_t size) {
  if (!buffer_ || end_ + size > capacity_) {
    send_copies();
    buffer_ = pool_.take(capacity_);
    start_ = end_ = 0;
  }
  return buffer_.bytes().subspan(std::exchange(end_, end_ + size), size);
}

void Packer::flush() {
  if (watermark_) pack_watermark();
  end_run();
  send_copies();
}

void Packer::send_copies() {
  if (start_ == end_) return;
  const Bytes body = buffer_.bytes().subspan(start_, end_ - start_);
  out_.push({header_for(FrameKind::data, body.size()), body, {}, buffer_.lease()}, body.size());
  start_ = end_;
}

void Packer::send_copy_of(FrameKind kind, Bytes message) {
  const Buffer buffer = take_for_message(padded(message.size()));
  const auto body = buffer.bytes().first(padded(message.size()));
  std::ranges::fill(copy_bytes(message, body), std::byte{0});
  send_continued(kind, body, buffer.lease());
}

Buffer Packer::take_for_message(size_t size) {
  if (size > max_message_bytes) {
    throw std::length_error(
        fmt::format("a row of {} bytes is past the limit of {} MiB", size, max_row_bytes >> 20));
  }
  return pool_.take(size);
}

void Packer::send_continued(FrameKind kind, Bytes message, const Lease& lease) {
  flush();
  while (!message.empty()) {
    const Bytes body = message.first(std::min(message.size(), capacity_));
    message = message.subspan(body.size());
    FrameHeader header = header_for(kind, body.size());
    header.continued = message.empty() ? 0 : 1;
    out_.push({header, body, {}, lease}, body.size());
  }
}

}  // namespace swell
