// Numbers of rows or slots, which come out in order of a time, and then of the number.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "data/event_time.hpp"
#include "data/growing_array.hpp"

namespace swell {

class TimeQueue {
 public:
  struct Entry {
    EventTime time;
    uint32_t id;

    auto operator<=>(const Entry&) const = default;
  };

  bool empty() const { return size() == 0; }
  size_t size() const { return run_.size() - taken_ + heap_.size(); }
  size_t bytes() const { return run_.bytes() + heap_.bytes(); }
  EventTime next_time() const {
    return empty() ? max_time : is_next_in_run() ? run_[taken_].time : heap_[0].time;
  }

  void push(EventTime time, uint32_t id) {
    if (run_.empty() || run_.back() <= Entry{time, id}) return run_.push_back({time, id});
    heap_.push_back({time, id});
    std::ranges::push_heap(heap_, std::greater());
  }

  // `visit` may change the numbers, but not their order.
  void for_each_id(const auto& visit) {
    for (Entry& entry : std::span(run_).subspan(taken_)) visit(entry.id);
    for (Entry& entry : heap_) visit(entry.id);
  }

  Entry pop() {
    if (is_next_in_run()) return pop_from_run();
    std::ranges::pop_heap(heap_, std::greater());
    const Entry first = heap_.back();
    heap_.pop_back();
    return first;
  }

 private:
  bool is_next_in_run() const {
    return !run_.empty() && (heap_.empty() || run_[taken_] < heap_[0]);
  }

  Entry pop_from_run() {
    const Entry first = run_[taken_++];
    if (2 * taken_ >= run_.size()) {
      std::shift_left(run_.begin(), run_.end(), static_cast<ptrdiff_t>(taken_));
      run_.resize(run_.size() - taken_);
      taken_ = 0;
    }
    return first;
  }

  // Entries mostly come in order, and those need no heap. The run is empty once all of it is taken.
  GrowingArray<Entry> run_;
  size_t taken_ = 0;
  GrowingArray<Entry> heap_;
};

}  // namespace swell
