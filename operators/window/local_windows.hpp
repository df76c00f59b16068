// Tumbling windows by a time zone's clock. One starts whenever that clock reads a multiple of their
// size, or jumps past one. So a day may last 23 or 25 hours, and an hour that is repeated is two.
#pragma once

#include <cctz/time_zone.h>

#include <optional>
#include <string>

#include "data/event_time.hpp"
#include "operators/window/window.hpp"

namespace swell {

class LocalWindows {
 public:
  // Throws QueryError if there is no such zone.
  LocalWindows(const std::string& zone, int64_t size, int64_t origin = 0);
  // Nothing for windows that a Timeline cuts.
  static std::optional<LocalWindows> of(const Window& window);

  // The bounds of the window that holds `time`.
  EventTime start_at(EventTime time) const;
  EventTime end_at(EventTime time) const;

 private:
  int64_t offset_at(EventTime time) const;
  // Where the window would start, if the clock never changed.
  __int128_t steady_start(EventTime time) const;
  EventTime change_between(EventTime before, EventTime after) const;
  bool goes_on_through(EventTime change) const;

  cctz::time_zone zone_;
  int64_t size_;
  int64_t origin_;  // A reading at which one starts.
};

}  // namespace swell
