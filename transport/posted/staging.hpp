// Lays frames out as one message, in a registered buffer and as few other pieces as is worthwhile.
//
// A message is the headers of its frames, and then their bodies. So bodies that arrived in one
// message, and are passed on whole, are one piece again.
#pragma once

#include <deque>
#include <vector>

#include "transport/core/frame.hpp"

namespace swell {

struct Staged {
  size_t frames;  // At least one.
  bool in_place;  // Some part was not copied, so the frames' leases are still needed.
};

// Replaces `message` with at most `max_pieces` pieces that hold the first of `queued`, and as many
// more as would fit in `buffer`. Large parts are referenced in place while pieces last, and the
// rest is copied into `buffer`.
Staged stage_frames(const std::deque<Frame>& queued, std::span<std::byte> buffer, size_t max_pieces,
                    std::vector<Bytes>& message);

// Appends the frames of a message that has arrived. Throws Malformed.
void read_message(Bytes message, const Lease& lease, size_t frame_bytes,
                  std::vector<Frame>& frames);

}  // namespace swell
