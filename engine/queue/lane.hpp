// A bounded, lock-free queue from one producer to one consumer, after Torquati and others: the
// same ring serves a blocking and a nonblocking mode, and the mode may change while both ends run.
//
// Neither end waits here. Each moves many items, makes that visible in one store, and so wakes the
// other at most once a step. A step moves at most half a lane, so that both ends can work at once.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "transport/core/counter.hpp"
#include "transport/core/doorbell.hpp"
#include "transport/core/wake_set.hpp"

namespace swell {

enum class QueueMode { blocking, nonblocking, backoff };

struct LaneOptions {
  QueueMode mode = QueueMode::blocking;
  size_t items = 512;
  size_t weight = size_t{2} << 20;  // In bytes. The last item may take the lane past it.
};

// What has crossed a lane. A push or a pop is one step's items, which is what a wake is paid for.
struct Traffic {
  uint64_t pushes = 0;
  uint64_t pops = 0;
  uint64_t weight = 0;
};

// The part of a lane that does not depend on what it carries: where each end is, and how it waits.
class LaneControl {
 public:
  LaneControl(std::string name, const LaneOptions& options, Doorbell& producer, Doorbell& consumer)
      : producer_(producer),
        consumer_(consumer),
        max_items_(options.items),
        max_weight_(options.weight),
        name_(std::move(name)),
        mode_(options.mode) {}
  virtual ~LaneControl() = default;

  const std::string& name() const { return name_; }
  const Doorbell& producer_bell() const { return producer_.waiter.bell(); }
  const Doorbell& consumer_bell() const { return consumer_.waiter.bell(); }
  bool joins_threads() const { return &producer_bell() != &consumer_bell(); }

  // Any thread may read these.
  QueueMode mode() const { return mode_.load(std::memory_order_relaxed); }
  uint64_t switches() const { return switches_.get(); }
  uint64_t rollbacks() const { return rollbacks_.get(); }
  Traffic traffic() const {
    return {producer_.steps.get(), consumer_.steps.get(), consumer_.shown_weight.get()};
  }
  // How full the lane is, from 0 to about 1.
  double fill() const {
    const auto share = [](uint64_t taken, uint64_t given, size_t most) {
      return static_cast<double>(given - std::min(taken, given)) / static_cast<double>(most);
    };
    return std::max(share(consumer_.visible.load(), producer_.visible.load(), max_items_),
                    share(consumer_.shown_weight.get(), producer_.shown_weight.get(), max_weight_));
  }

  // For one thread, which may be any. The mode decides only whether an end asks to be woken, and
  // the other end answers in every mode, so a switch cannot lose a wake-up.
  void set_mode(QueueMode mode) {
    if (mode_.exchange(mode, std::memory_order_relaxed) == mode) return;
    switches_.add();
    producer_.waiter.notify();
    consumer_.waiter.notify();
  }
  void count_rollback() { rollbacks_.add(); }

  // The producer ends a step: the consumer sees what was pushed.
  void publish() { producer_.show(consumer_); }
  // The consumer ends a step: the producer sees the room.
  void release() { consumer_.show(producer_); }

 protected:
  static constexpr size_t cache_line = 64;

  // The first cache line is that end's alone, and the second is read by the other. `visible` is
  // sequentially consistent, as Waiter needs.
  struct End {
    explicit End(Doorbell& bell) : waiter(bell) {}

    bool is_within_limits() const { return position < position_limit && weight < weight_limit; }

    void show(End& other) {
      if (shown == position) return;
      visible.store(shown = position);
      shown_weight.add(weight - shown_weight.get());
      steps.add();
      other.waiter.notify();
    }

    alignas(cache_line) uint64_t position = 0;
    uint64_t weight = 0;  // The total weight of the items before `position`.
    uint64_t shown = 0;
    // Below both of these, it may go on without looking at the other end.
    uint64_t position_limit = 0;
    uint64_t weight_limit = 0;
    Counter shown_weight;
    Counter steps;
    alignas(cache_line) std::atomic<uint64_t> visible{0};
    Waiter waiter;
  };

  void await(End& end, WakeSet& wakes) const {
    if (!joins_threads() && !consumer_bell().has_deputy()) return;
    const QueueMode how = mode();
    if (how == QueueMode::blocking) end.waiter.want();
    wakes.spin |= how == QueueMode::nonblocking;
    wakes.back_off |= how == QueueMode::backoff;
  }

  End producer_;
  End consumer_;
  size_t max_items_;
  size_t max_weight_;

 private:
  std::string name_;
  std::atomic<QueueMode> mode_;
  Counter switches_;
  Counter rollbacks_;
};

template <class T>
class Lane final : public LaneControl {
 public:
  Lane(std::string name, const LaneOptions& options, Doorbell& producer, Doorbell& consumer)
      : LaneControl(std::move(name), options, producer, consumer),
        slots_(std::bit_ceil(options.items)) {}

  // The producer's end.
  bool has_room() { return producer_.is_within_limits() || find_room(); }
  // Needs room.
  void push(T item, size_t weight) {
    prefetch(producer_);
    Slot& next = slot(producer_.position++);
    next.item = std::move(item);
    next.weight_before = producer_.weight;
    next.weight = weight;
    producer_.weight += weight;
  }
  // Before sleeping on a full lane. False if there is room after all.
  bool arm_for_room(WakeSet& wakes) {
    await(producer_, wakes);
    return !has_room();
  }

  // The consumer's end.
  bool has_item() { return consumer_.is_within_limits() || find_items(); }
  // Needs an item.
  T pop() {
    prefetch(consumer_);
    Slot& taken = slot(consumer_.position++);
    consumer_.weight += taken.weight;
    return std::move(taken.item);
  }
  // The item that is so many after the next, if it is known to be there.
  const T* peek(uint64_t ahead) {
    const uint64_t position = consumer_.position + ahead;
    return position < consumer_.position_limit ? &slot(position).item : nullptr;
  }
  // Before sleeping on an empty lane. False if there is an item after all.
  bool arm_for_item(WakeSet& wakes) {
    await(consumer_, wakes);
    return !has_item();
  }

 private:
  struct Slot {
    T item;
    uint64_t weight_before = 0;  // The total weight of the items that were pushed earlier.
    uint64_t weight = 0;
  };

  Slot& slot(uint64_t position) { return slots_[position & (slots_.size() - 1)]; }

  // The other end's core had the slot last, and fetching it takes longer than a small item's work.
  void prefetch(const End& end) {
    constexpr uint64_t ahead = 8;
    if (end.position + ahead >= end.position_limit) return;
    const Slot& coming = slot(end.position + ahead);
    __builtin_prefetch(&coming);
    __builtin_prefetch(&coming.weight);
  }

  // Holds `end` to what the other end allows, and to the rest of its step.
  bool set_limits(End& end, uint64_t position, uint64_t weight) const {
    end.position_limit = std::min(position, end.shown + (max_items_ + 1) / 2);
    end.weight_limit = std::min(weight, end.shown_weight.get() + (max_weight_ + 1) / 2);
    return end.is_within_limits();
  }

  [[gnu::noinline]] bool find_room() {
    const uint64_t taken = consumer_.visible.load();
    const uint64_t weight_taken =
        taken == producer_.position ? producer_.weight : slot(taken).weight_before;
    return set_limits(producer_, taken + max_items_, weight_taken + max_weight_);
  }

  [[gnu::noinline]] bool find_items() {
    return set_limits(consumer_, producer_.visible.load(), UINT64_MAX);
  }

  std::vector<Slot> slots_;
};

}  // namespace swell
