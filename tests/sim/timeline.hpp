// The simulated clock, what is due to happen on it, and the one source of chance.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>

#include "transport/core/instant.hpp"

namespace swell::sim {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  // Both ends included. Not a standard distribution, so that a seed replays with any library.
  size_t between(size_t least, size_t most) { return least + engine_() % (most - least + 1); }
  bool one_in(size_t n) { return between(1, n) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

class Timeline {
 public:
  static constexpr std::chrono::milliseconds usual_longest_delay{5};

  explicit Timeline(uint64_t seed, Duration longest_delay = usual_longest_delay)
      : dice(seed), longest_delay_(longest_delay) {}

  Instant now() const { return now_; }
  Instant next_due() const { return due_.empty() ? never : due_.begin()->first; }

  // After a random delay, but never ahead of what was scheduled earlier with the same `last`.
  void in_order(Instant& last, std::function<void()> action) {
    const size_t most_ns = dice.one_in(50) ? longest_delay_.count() : 20'000;
    last = std::max(last, now_ + Duration(dice.between(0, most_ns)));
    due_.emplace(last, std::move(action));
  }

  void after(Duration delay, std::function<void()> action) {
    due_.emplace(now_ + std::max(delay, Duration()), std::move(action));
  }

  // True if anything happened on the way.
  bool advance_to(Instant time) {
    now_ = std::max(now_, time);
    const bool any = next_due() <= now_;
    while (next_due() <= now_) due_.extract(due_.begin()).mapped()();
    return any;
  }

  Dice dice;

 private:
  Duration longest_delay_;
  Instant now_{};
  std::multimap<Instant, std::function<void()>> due_;
};

}  // namespace swell::sim
