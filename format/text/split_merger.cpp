#include "format/text/split_merger.hpp"

#include <utility>

#include "format/text/probe.hpp"
#include "format/text/split_framer.hpp"

namespace swell {

bool SplitMerger::start_from(const std::string& position) {
  if (position.empty()) return connector_.start_from("");
  ByteReader in(position);
  head_ = in.get_text();
  return connector_.start_from(in.get_text());
}

bool SplitMerger::hold() {
  is_held_ = true;
  return given_ == ready_.size();
}

std::string SplitMerger::save(ByteWriter& out) {
  is_held_ = false;
  ByteWriter own;
  std::string words = connector_.save(own);
  out.put_text(head_);
  out.put_text(own.text());
  return words;
}

void SplitMerger::open_split(size_t /*index*/) {
  if (!head_.empty())
    dialect_ = formats_.known()->dialect_of(Probe(head_, false, options_), options_);
  connector_.open(
      [this](const Split& split) { return std::make_unique<SplitFramer>(*this, split); });
}

size_t SplitMerger::read(std::span<char> room, Instant deadline, bool /*mid_row*/) {
  while (!end_) {
    const bool last = stopping();
    if (last && !std::exchange(finished_, true)) connector_.finish();
    if (given_ == ready_.size() && !finished_ && !is_held_) {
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
  segments_.push_back({split, line, total_ += bytes.size(), std::move(fault), is_repeating_});
}

}  // namespace swell
