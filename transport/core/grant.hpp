// The frame with which a link's receiver gives credit and acknowledges frames.
#pragma once

#include "transport/core/buffer_pool.hpp"
#include "transport/core/frame.hpp"

namespace swell {

// The body of a grant. Its numbers are absolute, so a repeated grant changes nothing.
struct Grant {
  FrameNumber limit;         // Frames numbered below this may be sent.
  FrameNumber received;      // Frames numbered below this have arrived.
  FrameNumber released = 0;  // The receiver has done with the frames numbered below this.
};

inline Frame make_grant(BufferPool& pool, uint32_t stream, const Grant& grant) {
  Buffer buffer = pool.take(sizeof grant);
  const auto body = buffer.bytes().first(sizeof grant);
  copy_bytes(bytes_of(grant), body);
  return {.header = {.kind = FrameKind::grant, .stream = stream, .length = sizeof grant},
          .body = body,
          .lease = buffer.into_lease()};
}

// Throws Malformed if the body is too short.
inline Grant read_grant(const Frame& frame) { return ByteReader(frame.body).get<Grant>(); }

}  // namespace swell
