// Cuts a line, of time or of rows, at the start and the end of every window. So each row lies in
// one slice however many windows cover it, and a window is a run of slices.
#pragma once

#include "data/event_time.hpp"
#include "data/spelling.hpp"

namespace swell {

struct Slice {
  int64_t index;
  int64_t start;
  int64_t end;
};

// Window number n starts at `origin` + n * `every`. The origin is less than `every`, and not
// negative.
class Slicing {
 public:
  Slicing(int64_t size, int64_t every, int64_t origin = 0)
      : size_(size),
        every_(every),
        origin_(origin),
        overhang_(size % every),
        per_step_(overhang_ == 0 ? 1 : 2),
        per_window_(size / every * per_step_ + per_step_ - 1) {}

  Slice slice_at(int64_t place) const {
    const int64_t step =
        floor_divide(place, every_) - (floor_modulo(place, every_) < origin_ ? 1 : 0);
    const __int128_t start = exact_start_of(step);
    if (overhang_ == 0) return {step, saturated(start), saturated(start + every_)};
    if (place < start + overhang_)
      return {2 * step, saturated(start), saturated(start + overhang_)};
    return {2 * step + 1, saturated(start + overhang_), saturated(start + every_)};
  }

  // Windows that are shorter than their step leave gaps.
  bool is_in_gap(int64_t slice) const { return size_ < every_ && slice % 2 != 0; }
  int64_t first_window_over(int64_t slice) const {
    return floor_divide(slice - per_window_, per_step_) + 1;
  }

  int64_t slices_per_window() const { return per_window_; }
  int64_t slices_per_step() const { return per_step_; }
  int64_t first_slice_of(int64_t window) const { return window * per_step_; }
  int64_t start_of(int64_t window) const { return saturated(exact_start_of(window)); }
  int64_t end_of(int64_t window) const { return saturated(exact_start_of(window) + size_); }

 private:
  __int128_t exact_start_of(int64_t window) const { return __int128_t{window} * every_ + origin_; }

  int64_t size_;
  int64_t every_;
  int64_t origin_;
  int64_t overhang_;
  int64_t per_step_;
  int64_t per_window_;
};

}  // namespace swell
