// Which times of a join's two sides may meet: those within some bounds, or those of one window.
#pragma once

#include <optional>

#include "operators/state/timing.hpp"
#include "operators/window/local_windows.hpp"
#include "operators/window/timeline.hpp"

namespace swell {

inline constexpr Port left_side = 0;
inline constexpr Port right_side = 1;

class Reach {
 public:
  // The right row's time, less the left row's, is from `from` to `to`.
  Reach(Duration from, Duration to)
      : from_(from),
        to_(to),
        meaning_("times within " + spell_duration(from) + " to " + spell_duration(to)) {}
  explicit Reach(const Window& tumbling);

  // The times of the rows that a row of `side` may meet. Neither bound falls as `time` rises.
  TimeRange of(Port side, EventTime time) const {
    if (windows_) return window_at(time);
    if (side == left_side) return {shifted(time, from_), shifted(time, to_)};
    return {shifted(time, -to_), shifted(time, -from_)};
  }

  // A row of `side` before this time can meet no row from `now` on.
  EventTime horizon(Port side, EventTime now) const { return of(1 - side, now).least; }

  // Time is cut into stretches, and the times that one row may meet lie in two of them at most.
  int64_t stretch_of(EventTime time) const {
    return windows_ ? window_at(time).least : floor_divide(time, (to_ - from_).count() + 1);
  }
  bool has_one_stretch() const { return from_ == to_; }

  // For a StateTable.
  const std::string& meaning() const { return meaning_; }

 private:
  struct Windows {
    Slicing slicing;
    Timeline timeline;
    std::optional<LocalWindows> local;
  };

  TimeRange window_at(EventTime time) const;

  Duration from_{};
  Duration to_{};
  std::optional<Windows> windows_;
  std::string meaning_;
  mutable TimeRange last_window_{max_time, min_time};  // Most rows are in the same as the last.
};

}  // namespace swell
