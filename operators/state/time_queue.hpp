// Numbers of rows or slots, which come out in order of a time, and then of the number.
#pragma once

#include <algorithm>
#include <functional>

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

  bool empty() const { return heap_.empty(); }
  size_t size() const { return heap_.size(); }
  size_t bytes() const { return heap_.bytes(); }
  EventTime next_time() const { return empty() ? max_time : heap_[0].time; }

  void push(EventTime time, uint32_t id) {
    heap_.push_back({time, id});
    std::ranges::push_heap(heap_, std::greater());
  }

  // `visit` may change the numbers, but not their order.
  void for_each_id(const auto& visit) {
    for (Entry& entry : heap_) visit(entry.id);
  }

  Entry pop() {
    std::ranges::pop_heap(heap_, std::greater());
    const Entry first = heap_.back();
    heap_.pop_back();
    return first;
  }

 private:
  GrowingArray<Entry> heap_;
};

}  // namespace swell
