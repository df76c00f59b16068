#include "source/time/split_watermarks.hpp"

#include "transport/core/log.hpp"

namespace swell {
namespace {

std::string mark_of(const SplitProgress::Entry& split) { return "latest of " + split.name; }

}  // namespace

void SplitWatermarks::add_splits() {
  while (splits_.size() < progress_.splits.size())
    splits_.push_back({saved_.get(mark_of(progress_.splits[splits_.size()]))});
}

Instant SplitWatermarks::advance(Instant now) {
  add_splits();
  std::optional<size_t> slowest;
  EventTime fastest = min_time;
  Instant next_idle = never;
  for (size_t i = 0; i < splits_.size(); ++i) {
    Times& split = splits_[i];
    fastest = std::max(fastest, split.latest);
    split.quiet_since = progress_.splits[i].is_caught_up ? std::min(split.quiet_since, now) : never;
    const Instant idle_at =
        options_.idle && split.quiet_since != never ? split.quiet_since + *options_.idle : never;
    if (progress_.splits[i].has_ended || idle_at <= now) continue;
    next_idle = std::min(next_idle, idle_at);
    if (!slowest || split.latest < splits_[*slowest].latest) slowest = i;
  }
  are_all_idle_ = !slowest;
  watermark_ =
      std::max(watermark_, shifted(slowest ? splits_[*slowest].latest : fastest, -*options_.delay));
  if (slowest && !options_.idle) warn_if_holding_back(*slowest, fastest, now);
  return next_idle;
}

void SplitWatermarks::warn_if_holding_back(size_t slowest, EventTime fastest, Instant now) {
  constexpr auto patience = std::chrono::seconds(10);
  const Times& split = splits_[slowest];
  if (split.quiet_since > now - patience || shifted(fastest, -patience) <= split.latest) return;
  if (std::exchange(has_warned_, true)) return;
  log_warning("{}: {} is quiet, and so holds every window open; to go on without it, set time.idle",
              label_, progress_.splits[slowest].name);
}

void SplitWatermarks::save(StateWriter& out) const {
  for (size_t i = 0; i < splits_.size(); ++i)
    out.mark(mark_of(progress_.splits[i]), splits_[i].latest);
}

}  // namespace swell
