#include "transport/core/frame.hpp"

#include <fmt/format.h>

namespace swell {

FrameHeader read_header(Bytes bytes, size_t frame_bytes) {
  const auto header = ByteReader(bytes).get<FrameHeader>();
  if (header.version != protocol_version) {
    throw Malformed(fmt::format("version {}, expected {}", header.version, protocol_version));
  }
  if (header.length > body_capacity(frame_bytes) || header.length != padded(header.length)) {
    throw Malformed(fmt::format("a length of {}, expected a multiple of {} up to {}", header.length,
                                frame_alignment, body_capacity(frame_bytes)));
  }
  return header;
}

}  // namespace swell
