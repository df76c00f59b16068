// The line that windows of time are cut from: nanoseconds or months, by UTC or by a zone's clock. A
// place on it is reached once, the first time that the clock shows it or jumps past it.
#pragma once

#include <cctz/time_zone.h>

#include <optional>

#include "operators/window/slicing.hpp"
#include "operators/window/window.hpp"

namespace swell {

class Timeline {
 public:
  // Throws QueryError if there is no such zone.
  explicit Timeline(const Window& window);

  // The slice's bounds are times, and so is the result for a place of the slicing.
  Slice slice_at(EventTime time, const Slicing& slicing) const;
  EventTime time_of(int64_t place) const;

 private:
  int64_t lead_at(EventTime time) const;
  EventTime time_of_reading(__int128_t reading) const;

  Window window_;
  std::optional<cctz::time_zone> zone_;
};

}  // namespace swell
