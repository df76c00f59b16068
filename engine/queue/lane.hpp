// A bounded, lock-free queue from one producer to one consumer, after Torquati and others: the
// same ring serves a blocking and a nonblocking mode, and the mode may change while both ends run.
//
// Neither end waits here. Each moves as many items as it can, makes that visible in one store, and
// so wakes the other at most once a step.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "transport/core/counter.hpp"
#include "transport/core/doorbell.hpp"
#include "transport/core/wake_set.hpp"

namespace swell {

enum class QueueMode { blocking, nonblocking };

struct LaneOptions {
  QueueMode mode = QueueMode::blocking;
  size_t items = 256;
  size_t weight = size_t{1} << 20;  // In bytes. The last item may take the lane past it.
};

// The part of a lane that does not depend on what it carries: who waits, and how.
class LaneControl {
 public:
  LaneControl(std::string name, QueueMode mode, Doorbell& producer, Doorbell& consumer)
      : for_room_(producer),
        for_item_(consumer),
        name_(std::move(name)),
        joins_threads_(&producer != &consumer),
        mode_(mode) {}
  virtual ~LaneControl() = default;

  const std::string& name() const { return name_; }
  QueueMode mode() const { return mode_.load(std::memory_order_relaxed); }
  uint64_t switches() const { return switches_.get(); }

  // For one thread, which may be any. The mode decides only whether an end asks to be woken, and
  // the other end answers in either mode, so a switch cannot lose a wake-up.
  void set_mode(QueueMode mode) {
    if (mode_.exchange(mode, std::memory_order_relaxed) == mode) return;
    switches_.add();
    for_room_.notify();
    for_item_.notify();
  }

 protected:
  void await(Waiter& waiter, WakeSet& wakes) const {
    if (!joins_threads_) return;
    if (mode() == QueueMode::blocking) {
      waiter.want();
    } else {
      wakes.spin = true;
    }
  }

  Waiter for_room_;
  Waiter for_item_;

 private:
  std::string name_;
  bool joins_threads_;
  std::atomic<QueueMode> mode_;
  Counter switches_;
};

template <class T>
class Lane final : public LaneControl {
 public:
  Lane(std::string name, const LaneOptions& options, Doorbell& producer, Doorbell& consumer)
      : LaneControl(std::move(name), options.mode, producer, consumer),
        max_weight_(options.weight),
        slots_(options.items) {}

  // The producer's end.

  bool has_room() {
    if (!full()) return true;
    producer_.seen = consumer_.visible.load();
    return !full();
  }
  // Needs room. The consumer does not see the item until publish().
  void push(T item, size_t weight) {
    slot(producer_.position++) = {std::move(item), pushed_weight_};
    pushed_weight_ += weight;
  }
  void publish() { producer_.show(for_item_); }
  // Before sleeping on a full lane. False if there is room after all.
  bool arm_for_room(WakeSet& wakes) {
    await(for_room_, wakes);
    return !has_room();
  }

  // The consumer's end.

  bool has_item() {
    if (consumer_.position == consumer_.seen) consumer_.seen = producer_.visible.load();
    return consumer_.position != consumer_.seen;
  }
  // Needs an item. The producer does not see the room until release().
  T pop() { return std::move(slot(consumer_.position++).item); }
  void release() { consumer_.show(for_room_); }
  // Before sleeping on an empty lane. False if there is an item after all.
  bool arm_for_item(WakeSet& wakes) {
    await(for_item_, wakes);
    return !has_item();
  }

 private:
  static constexpr size_t cache_line = 64;

  struct Slot {
    T item;
    uint64_t weight_before = 0;  // Of all that was pushed earlier. Only the producer uses it.
  };

  // Written by that end alone. `visible` is sequentially consistent, as Waiter needs.
  struct End {
    void show(Waiter& other) {
      if (visible.load(std::memory_order_relaxed) == position) return;
      visible.store(position);
      other.notify();
    }

    alignas(cache_line) uint64_t position = 0;
    uint64_t seen = 0;  // The other end's `visible`, when last read.
    alignas(cache_line) std::atomic<uint64_t> visible{0};
  };

  Slot& slot(uint64_t position) { return slots_[position % slots_.size()]; }

  bool full() {
    const uint64_t items = producer_.position - producer_.seen;
    return items == slots_.size() ||
           (items > 0 && pushed_weight_ - slot(producer_.seen).weight_before >= max_weight_);
  }

  size_t max_weight_;
  std::vector<Slot> slots_;
  End producer_;
  End consumer_;
  uint64_t pushed_weight_ = 0;  // The producer's.
};

}  // namespace swell
