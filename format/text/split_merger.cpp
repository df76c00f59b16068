#include "format/text/split_merger.hpp"

#include <utility>

#include "format/text/split_framer.hpp"

namespace swell {

void SplitMerger::open_split(size_t /*index*/) {
  connector_.open(
      [this](const Split& split) { return std::make_unique<SplitFramer>(*this, split); });
}

size_t SplitMerger::read(std::span<char> room, Instant deadline, bool /*mid_row*/) {
  while (!end_) {
    const bool last = stopping();
    if (last && !std::exchange(finished_, true)) connector_.finish();
    if (given_ == ready_.size() && !finished_) {
      ready_.clear();
      given_ = 0;
      connector_.poll();
    }
    if (const size_t count = ready_.copy(room.data(), room.size(), given_)) {
      given_ += count;
      return count;
    }
    if (last) end_ = EndReason::stopped;
    if (last || Clock::now() >= deadline) break;
    stop_.wait(descriptor(), deadline);
  }
  return 0;
}

void SplitMerger::put(const std::shared_ptr<SplitState>& split, uint64_t line,
                      std::string_view bytes, std::string fault) {
  if (bytes.empty()) return;
  ready_ += bytes;
  segments_.push_back({split, line, total_ += bytes.size(), std::move(fault)});
}

}  // namespace swell
