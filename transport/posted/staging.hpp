// Lays a frame out for sending, in a registered buffer and as few other pieces as is worthwhile.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "transport/core/frame.hpp"

namespace swell {

// Replaces `message` with at most `max_pieces` pieces that together are the frame. Large parts are
// referenced in place while pieces last, and the rest is copied into `buffer`. Returns true if any
// part is referenced in place, so that the frame's lease is still needed.
bool stage_frame(const Frame& frame, std::span<std::byte> buffer, size_t max_pieces,
                 std::vector<Bytes>& message);

}  // namespace swell
