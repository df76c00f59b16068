#include "transport/tcp/slab.hpp"

#include <algorithm>

namespace swell {
namespace {

constexpr size_t slab_bytes = size_t{256} << 10;

}  // namespace

std::span<std::byte> Slab::room() {
  if (start_ == filled_) {
    // Going back to the front whenever every frame has been released keeps the bytes in cache.
    const bool reusable = buffer_ && buffer_.lease().sole();
    if (reusable || !buffer_ || filled_ >= last_start()) {
      if (!reusable) buffer_ = pool_.take(std::max(slab_bytes, 2 * frame_bytes_));
      start_ = filled_ = 0;
    }
  }
  const size_t end = filled_ < last_start() ? last_start() : needed_;
  return buffer_.bytes().subspan(filled_, end - filled_);
}

void Slab::fill(size_t bytes, std::vector<Frame>& frames) {
  filled_ += bytes;
  for (;;) {
    const Bytes rest = buffer_.bytes().subspan(start_);
    needed_ = start_ + sizeof(FrameHeader);
    if (filled_ < needed_) return;
    const FrameHeader header = read_header(rest, frame_bytes_);
    needed_ += header.length;
    if (filled_ < needed_) return;
    frames.push_back({header, rest.subspan(sizeof header, header.length), {}, buffer_.lease()});
    start_ = needed_;
  }
}

}  // namespace swell
