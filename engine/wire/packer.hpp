// Turns a stream's messages into frames.
//
// A large batch goes from where it lies, and so does a long run of small ones that arrived side by
// side and have passed whole. Other small ones are copied, and share a frame. One too large for a
// frame is split by rows, and a single row that is too large continues over several frames.
#pragma once

#include <cstddef>

#include "data/arena.hpp"
#include "engine/wire/message.hpp"
#include "transport/core/frame.hpp"

namespace swell {

// The most that a receiver will gather from continued frames. Well above the limit on a row.
inline constexpr size_t max_message_bytes = 8 * max_row_bytes;

class Packer {
 public:
  // Unless the node has links in, no batch holds a credit.
  Packer(size_t frame_bytes, bool coalesce, Outlet<Frame>& out, bool may_hold_credits = true);

  // It may keep a lease on the message until flush().
  void pack(const Message& message);
  // Ends the frame that is being filled.
  void flush();

 private:
  void pack_watermark();
  void pack_batch(const Batch& batch);
  void add_to_run(Bytes encoded, const Lease& lease);
  void end_run();
  void send_in_place(const Batch& batch, size_t size);
  void copy(std::span<const Column> columns, Selection rows, size_t size);
  std::span<std::byte> room_for_copy(size_t size);
  void send_copies();
  void send_copy_of(FrameKind kind, Bytes message);
  Buffer take_for_message(size_t size);
  void send_continued(FrameKind kind, Bytes message, const Lease& lease);

  size_t capacity_;
  bool coalesce_;
  Confirm confirm_in_place_;
  Outlet<Frame>& out_;
  Arena arena_;
  BufferPool pool_;
  // Copied frames lie end to end in this buffer. The one being filled is [start_, end_).
  Buffer buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
  // Batches as they arrived, which come after those copies.
  Bytes run_;
  Lease run_lease_;

  // The latest, until it is packed. It waits behind a few batches, since it may cost a frame.
  std::optional<Watermark> watermark_;
  int watermarks_passed_over_ = 0;
  bool idle_ = false;
};

}  // namespace swell
