// The terms of a link, which are the same at both ends. A credit is the right to send one frame.
#pragma once

#include <cstddef>
#include <cstdint>

namespace swell {

// The defaults are those of Akram and Bilas.
struct LinkOptions {
  uint32_t buffers = 100;      // Frames that may be sent and not yet released by the receiver.
  uint32_t every = 10;         // The receiver sends a grant after this many releases.
  uint32_t send_buffers = 10;  // Frames that may be queued for writing.
  size_t frame_bytes = size_t{64} << 10;
  // Unless 0: while frames are large, the receiver grants only the credits that hold this much.
  // The sender need not know it.
  size_t window_bytes = 0;
};

}  // namespace swell
