#include "operators/window/timeline.hpp"

#include <numeric>

#include "data/calendar.hpp"
#include "data/zone.hpp"

namespace swell {

Timeline::Timeline(const Window& window) : window_(window) {
  if (!window.timezone.empty()) zone_ = zone_named(window.timezone, "window.timezone");
}

// How far the clock is ahead of UTC. Whole steps of a window that is shorter than a day do not
// count, so that "the last 10 minutes" keeps its length on the night when the clock changes.
int64_t Timeline::lead_at(EventTime time) const {
  if (!zone_) return 0;
  const int64_t lead = offset_seconds(*zone_, floor_divide(time, ns_per_second)) * ns_per_second;
  const bool is_short =
      !window_.in_months && window_.size < ns_per_day && window_.every < ns_per_day;
  return is_short ? floor_modulo(lead, window_.every) : lead;
}

EventTime Timeline::time_of_reading(__int128_t reading) const {
  const int64_t before = lead_at(saturated(reading - ns_per_day));
  const int64_t after = lead_at(saturated(reading + ns_per_day));
  EventTime early = saturated(reading - std::max(before, after));
  EventTime late = saturated(reading - std::min(before, after));
  const auto has_shown = [&](EventTime time) {
    return __int128_t{time} + lead_at(time) >= reading;
  };
  if (has_shown(early)) return early;
  while (early < late && early + 1 < late) {
    const EventTime middle = std::midpoint(early, late);
    (has_shown(middle) ? late : early) = middle;
  }
  return late;
}

EventTime Timeline::time_of(int64_t place) const {
  if (place == min_time || place == max_time || (!zone_ && !window_.in_months)) return place;
  if (!window_.in_months) return time_of_reading(place);
  return time_of_reading(__int128_t{start_of_month(place)} * ns_per_day + window_.month_starts_at);
}

Slice Timeline::slice_at(EventTime time, const Slicing& slicing) const {
  if (!zone_ && !window_.in_months) return slicing.slice_at(time);
  int64_t place = saturated(__int128_t{time} + lead_at(time) - window_.month_starts_at);
  if (window_.in_months) place = month_of(floor_divide(place, ns_per_day));
  // A clock that has been put back shows places that it has passed already.
  for (Slice slice = slicing.slice_at(place);; slice = slicing.slice_at(slice.end)) {
    const EventTime end = time_of(slice.end);
    if (time < end || end == max_time) return {slice.index, time_of(slice.start), end};
  }
}

}  // namespace swell
