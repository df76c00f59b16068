// The watermark of a source whose splits each have their own. It is that of the slowest split that
// is not idle, and it never falls.
#pragma once

#include <string>
#include <vector>

#include "engine/graph/scanner.hpp"
#include "source/time/event_time_spec.hpp"

namespace swell {

class SplitWatermarks {
 public:
  // `progress` must outlive this. `options` has a delay. `label` starts a warning.
  SplitWatermarks(const SplitProgress& progress, const WatermarkOptions& options, std::string label)
      : progress_(progress), options_(options), label_(std::move(label)) {}

  // The latest time in the split of that row of the last batch, for the caller to raise.
  EventTime& latest_for(uint32_t row) {
    const uint32_t index = progress_.row_splits[row];
    if (index >= splits_.size()) add_splits();
    splits_[index].quiet_since = never;
    return splits_[index].latest;
  }

  // Brings the rest up to date. Gives when the next split will be idle, if no row comes.
  Instant advance(Instant now);
  EventTime watermark() const { return watermark_; }
  // True too if there are none, as on a node that has no share of them.
  bool are_all_idle() const { return are_all_idle_; }

  void resume(const Marks& marks) { saved_ = marks; }
  void save(StateWriter& out) const;

 private:
  struct Times {
    EventTime latest;
    Instant quiet_since = never;  // While it has been caught up, and has had no row.
  };

  void add_splits();
  void warn_if_holding_back(size_t slowest, EventTime fastest, Instant now);

  const SplitProgress& progress_;
  WatermarkOptions options_;
  std::string label_;
  Marks saved_;
  std::vector<Times> splits_;
  EventTime watermark_ = min_time;
  bool are_all_idle_ = false;
  bool has_warned_ = false;
};

}  // namespace swell
