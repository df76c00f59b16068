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

Frame read_frame(Bytes message, Lease lease, size_t frame_bytes) {
  const FrameHeader header = read_header(message, frame_bytes);
  if (sizeof header + header.length != message.size()) {
    throw Malformed(
        fmt::format("a length of {} in a message of {} bytes", header.length, message.size()));
  }
  return {header, message.subspan(sizeof header), {}, std::move(lease)};
}

}  // namespace swell
