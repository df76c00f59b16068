// The unit that crosses a link: a header and leased bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "transport/core/bytes.hpp"
#include "transport/core/lease.hpp"

namespace swell {

inline constexpr uint8_t protocol_version = 4;

// Bodies are padded to this, so that a column can be read where it arrives.
inline constexpr size_t frame_alignment = 8;

constexpr size_t padded(size_t bytes) {
  return (bytes + frame_alignment - 1) / frame_alignment * frame_alignment;
}

using FrameNumber = uint64_t;

// Only `grant` flows upstream. 4 is reserved.
enum class FrameKind : uint8_t { data = 1, end = 2, grant = 3, barrier = 5, held = 6 };

// When the sender needs a grant, besides those that bring credit.
enum class Confirm : uint8_t {
  never,
  arrival,  // If the link is resumable, since the frame that it retains may hold a credit upstream.
  release,  // The frame's body is lent, and the sender holds it until the receiver has done with
            // it.
};

struct FrameHeader {
  uint8_t version = protocol_version;
  FrameKind kind = FrameKind::data;
  uint8_t continued = 0;  // 1 if the next frame holds more of the same message.
  Confirm confirm = Confirm::never;
  uint32_t stream = 0;
  uint32_t epoch = 0;   // Reserved.
  uint32_t length = 0;  // The bytes of the body.
  FrameNumber sequence = 0;
};
static_assert(sizeof(FrameHeader) == 24 && Plain<FrameHeader>);

struct Frame {
  FrameHeader header;
  Bytes body;
  // More of the body, in other buffers. Only a frame that is being sent has pieces.
  std::span<const Bytes> pieces = {};
  Lease lease = {};  // Keeps `body` and `pieces` valid.

  size_t wire_bytes() const { return sizeof header + header.length; }
};

// The longest body in a frame of `frame_bytes`, header included.
constexpr size_t body_capacity(size_t frame_bytes) {
  return (frame_bytes - sizeof(FrameHeader)) / frame_alignment * frame_alignment;
}

// Reads a header that arrived. Throws Malformed unless its version and length can be trusted.
FrameHeader read_header(Bytes bytes, size_t frame_bytes);
// Reads a message that must be exactly one frame. Throws Malformed otherwise.
Frame read_frame(Bytes message, Lease lease, size_t frame_bytes);

}  // namespace swell
