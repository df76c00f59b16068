#include "operators/match/reach.hpp"

namespace swell {

Reach::Reach(const Window& tumbling)
    : windows_({{tumbling.size, tumbling.every, tumbling.origin},
                Timeline(tumbling),
                LocalWindows::of(tumbling)}),
      meaning_(tumbling.meaning()) {}

TimeRange Reach::window_at(EventTime time) const {
  if (time == min_time || time == max_time) return {time, time};
  if (last_window_.least <= time && time <= last_window_.greatest) return last_window_;
  const auto& [slicing, timeline, local] = *windows_;
  const Slice slice = local ? Slice{0, local->start_at(time), local->end_at(time)}
                            : timeline.slice_at(time, slicing);
  return last_window_ = {slice.start, slice.end - 1};
}

}  // namespace swell
