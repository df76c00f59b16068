// The producer's end of a stream: a lane to each consumer, and every item goes into all of them.
//
// A producer starts a piece of work only while has_room(). One piece may give more items than fit,
// so a push never fails: the excess waits here, and there is no more room until it has gone.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <utility>
#include <vector>

#include "engine/queue/lane.hpp"

namespace swell {

// What a producer must do before it sleeps. Of several outlets, the last in this order decides.
enum class Armed {
  open,     // There is room: wait for input.
  waiting,  // There is none, and the producer will be woken when that changes.
  retry,    // The backlog can move: step again.
};

template <class T>
class Outlet {
 public:
  void connect(Lane<T>& lane) { lanes_.push_back(&lane); }

  bool has_consumer() const { return !lanes_.empty(); }
  // How full the fullest lane is, from 0 to about 1. Any thread may ask.
  double fill() const {
    double most = 0;
    for (const Lane<T>* lane : lanes_) most = std::max(most, lane->fill());
    return most;
  }

  bool has_room() { return backlog_.empty() && lanes_have_room(); }

  void push(T item, size_t weight) {
    if (has_room()) {
      push_to_lanes(std::move(item), weight);
    } else {
      backlog_.emplace_back(std::move(item), weight);
    }
  }

  // Ends a step: shows the consumers what was pushed. True if the backlog moved.
  bool publish() {
    const size_t before = backlog_sent_;
    for (; backlog_sent_ < backlog_.size() && lanes_have_room(); ++backlog_sent_) {
      push_to_lanes(std::move(backlog_[backlog_sent_].first), backlog_[backlog_sent_].second);
    }
    const bool moved = backlog_sent_ != before;
    if (backlog_sent_ == backlog_.size()) {
      backlog_.clear();
      backlog_sent_ = 0;
    }
    for (Lane<T>* lane : lanes_) lane->publish();
    return moved;
  }

  Armed arm(WakeSet& wakes) {
    // Consumers that share a thread make room in turn, so waiting for the last takes one wake.
    for (Lane<T>* lane : lanes_ | std::views::reverse) {
      if (!lane->has_room() && lane->arm_for_room(wakes)) return Armed::waiting;
    }
    return backlog_.empty() ? Armed::open : Armed::retry;
  }

 private:
  bool lanes_have_room() {
    return std::ranges::all_of(lanes_, [](Lane<T>* lane) { return lane->has_room(); });
  }

  void push_to_lanes(T&& item, size_t weight) {
    if (lanes_.empty()) return;
    for (size_t i = 1; i < lanes_.size(); ++i) lanes_[i]->push(item, weight);
    lanes_[0]->push(std::move(item), weight);
  }

  std::vector<Lane<T>*> lanes_;
  std::vector<std::pair<T, size_t>> backlog_;
  size_t backlog_sent_ = 0;
};

}  // namespace swell
