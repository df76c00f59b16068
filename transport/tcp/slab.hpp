// Cuts a byte stream into frames. Bytes are read into a large buffer and frames view them there;
// a frame that a read cuts short is completed where it lies.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "transport/core/buffer_pool.hpp"
#include "transport/core/frame.hpp"

namespace swell {

class Slab {
 public:
  explicit Slab(size_t frame_bytes) : frame_bytes_(frame_bytes) {}

  // Where the next bytes go. Never empty.
  std::span<std::byte> room();
  // Says that the first `bytes` of room() were filled, and appends the frames that they complete.
  void fill(size_t bytes, std::vector<Frame>& frames);

 private:
  // No frame starts at or after this offset, so the last frame always fits in the buffer.
  size_t last_start() const { return buffer_.bytes().size() - frame_bytes_; }

  size_t frame_bytes_;
  BufferPool pool_;
  Buffer buffer_;
  size_t start_ = 0;   // The offset of the first incomplete frame.
  size_t needed_ = 0;  // The end of that frame's header or, once that is read, of its body.
  size_t filled_ = 0;
};

}  // namespace swell
