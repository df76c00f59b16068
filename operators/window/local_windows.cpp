#include "operators/window/local_windows.hpp"

#include <numeric>

#include "data/spelling.hpp"
#include "data/zone.hpp"

namespace swell {

LocalWindows::LocalWindows(const std::string& zone, int64_t size, int64_t origin)
    : zone_(zone_named(zone, "window.timezone")), size_(size), origin_(origin) {}

int64_t LocalWindows::offset_at(EventTime time) const {
  return offset_seconds(zone_, floor_divide(time, ns_per_second)) * ns_per_second;
}

__int128_t LocalWindows::steady_start(EventTime time) const {
  const __int128_t past = (__int128_t{time} + offset_at(time) - origin_) % size_;
  return time - (past < 0 ? past + size_ : past);
}

// The two have different offsets.
EventTime LocalWindows::change_between(EventTime before, EventTime after) const {
  while (before + 1 < after) {
    const EventTime middle = std::midpoint(before, after);
    (offset_at(middle) == offset_at(before) ? before : after) = middle;
  }
  return after;
}

bool LocalWindows::goes_on_through(EventTime change) const {
  const int64_t jump = offset_at(change) - offset_at(change - 1);
  return std::abs(jump) < size_ && steady_start(change) + jump == steady_start(change - 1);
}

std::optional<LocalWindows> LocalWindows::of(const Window& window) {
  if (window.timezone.empty() || window.size != window.every || window.in_months ||
      (window.size >= ns_per_day && window.origin != 0))
    return std::nullopt;
  return LocalWindows(window.timezone, window.size, window.origin);
}

EventTime LocalWindows::start_at(EventTime time) const {
  const EventTime start = saturated(steady_start(time));
  if (start == min_time || offset_at(start - 1) == offset_at(time)) return start;
  const EventTime change = change_between(start - 1, time);
  return goes_on_through(change) ? start_at(change - 1) : change;
}

EventTime LocalWindows::end_at(EventTime time) const {
  const EventTime end = saturated(steady_start(time) + size_);
  if (offset_at(end) == offset_at(time)) return end;
  const EventTime change = change_between(time, end);
  return goes_on_through(change) ? end_at(change) : change;
}

}  // namespace swell
