// Tracks which of an operator's inputs have reached the next barrier. Nothing more is taken from
// such an input until every other input has reached the barrier too, or has ended.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

class BarrierAligner {
 public:
  explicit BarrierAligner(size_t inputs) : waits_(inputs), running_(inputs) {}

  void on_barrier(Port port, uint64_t epoch) {
    waits_[port] = true;
    ++waiting_;
    epoch_ = epoch;
  }
  void on_end() { --running_; }

  size_t running_inputs() const { return running_; }
  bool waits(Port port) const { return waits_[port]; }
  bool is_aligning() const { return waiting_ > 0; }
  bool is_aligned() const { return waiting_ > 0 && waiting_ == running_; }

  // Lets the inputs go on, and gives the barrier's epoch.
  uint64_t pass() {
    waits_.assign(waits_.size(), false);
    waiting_ = 0;
    return epoch_;
  }

 private:
  std::vector<bool> waits_;
  size_t running_;
  size_t waiting_ = 0;
  uint64_t epoch_ = 0;
};

}  // namespace swell
