// Times a part's share of one step of its thread. A step that finds no work reads no clock.
#pragma once

#include <utility>

#include "engine/run/idle_clock.hpp"

namespace swell {

class WorkTimer {
 public:
  explicit WorkTimer(IdleClock& clock) : clock_(clock) {}
  WorkTimer(const WorkTimer&) = delete;
  ~WorkTimer() {
    if (has_started_) clock_.start_idling(Clock::now());
  }

  void start() {
    if (!std::exchange(has_started_, true)) clock_.start_working(Clock::now());
  }

 private:
  IdleClock& clock_;
  bool has_started_ = false;
};

}  // namespace swell
