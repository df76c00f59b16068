// The places of a bounded queue whose producer reserves room before it works, and commits later.
// It waits, and has a mode, as a lane does. The items are kept elsewhere, by their positions.
//
// Each end belongs to one kernel, and is used under that kernel's lock.
#pragma once

#include "engine/queue/lane.hpp"

namespace swell {

class Ring final : public LaneControl {
 public:
  Ring(std::string name, size_t capacity, QueueMode mode, Doorbell& pool)
      : LaneControl(std::move(name), {mode, capacity}, pool, pool) {}

  size_t capacity() const { return max_items_; }

  // The producer's end.
  uint64_t tail() const { return producer_.position; }
  size_t room() const { return capacity() - (tail() + reserved_ - consumer_.visible.load()); }
  void reserve(size_t items) { reserved_ += items; }
  // `used` of them are now at the tail.
  void commit(size_t reserved, size_t used) {
    reserved_ -= reserved;
    producer_.position += used;
    publish();
  }
  void await_room(WakeSet& wakes) { await(producer_, wakes); }

  // The consumer's end.
  uint64_t head() const { return consumer_.position; }
  size_t items() const { return producer_.visible.load() - head(); }
  void pop(size_t items) {
    consumer_.position += items;
    release();
  }
  void await_items(WakeSet& wakes) { await(consumer_, wakes); }

  // Any thread. Nothing more will be committed, or popped.
  void close() { closed_.store(true); }
  void abandon() { abandoned_.store(true); }
  bool is_closed() const { return closed_.load(); }
  bool is_abandoned() const { return abandoned_.load(); }

 private:
  size_t reserved_ = 0;
  alignas(cache_line) std::atomic<bool> closed_{false};
  std::atomic<bool> abandoned_{false};
};

}  // namespace swell
