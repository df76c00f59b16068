// How far time has come on all of an operator's inputs together.
#pragma once

#include <deque>
#include <vector>

#include "data/event_time.hpp"
#include "engine/graph/graph.hpp"

namespace swell {

class InputClock {
 public:
  // An input is far ahead once it has brought `lead_bytes` that are later than another's time.
  InputClock(size_t inputs, const WatermarkAlignment& alignment, size_t lead_bytes);

  void on_bytes(Port port, size_t bytes) { inputs_[port].bytes += bytes; }
  void on_watermark(Port port, Watermark watermark);
  // Unless it has `finished`, rows are missing from it, and so its time stays where it is.
  void on_end(Port port, bool finished);

  // The least of the inputs that are not idle. While all are, it is the greatest, counting those
  // that have finished as if their time too went on with the clock.
  Watermark now() const { return now_; }

  bool may_pause() const { return may_pause_; }
  bool is_far_ahead(Port port) const;
  // From now on, no input counts as far ahead.
  void stop_pausing() { may_pause_ = false; }

 private:
  struct Mark {
    EventTime time;
    uint64_t bytes;  // The input's bytes that had come by that watermark.
  };
  struct Input {
    Port group;
    Watermark watermark = {};
    bool ended = false;
    uint64_t bytes = 0;
    std::deque<Mark> ahead = {};
  };

  void combine();

  std::vector<Input> inputs_;
  bool may_pause_;
  size_t lead_bytes_;
  std::vector<Watermark> groups_;  // Kept only for its capacity.
  Watermark now_;
  EventTime finished_at_ = min_time;    // The greatest time that a finished input had reached.
  std::optional<EventTime> idle_from_;  // The others', when they were first all idle after that.
};

}  // namespace swell
