// The waves of `wait: auto`. When input from outside keeps waking a thread, the thread leaves it
// unread for a while, so that it piles up and crosses the whole query in one burst.
//
//   quiet       Each arrival is taken at once, and no timer runs.
//   waves       The inlets are shut for most of the latency budget, or for as long as it takes
//               their buffers to half fill.
//   saturated   Even the shortest sleep would fill them, so there is none.
//
// The budget is spent once. Before a thread starts to sleep, its streams tell those downstream how
// long their rows may now be held, and each of those may use only what is left.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <optional>

#include "transport/core/instant.hpp"
#include "transport/core/wake_set.hpp"

namespace swell {

// It belongs to one thread, and reads no clock.
class Gatherer {
 public:
  // Where one stream enters the thread: a source, or a link.
  class Inlet {
   public:
    explicit Inlet(Gatherer& owner) : owner_(owner) {}

    // While it is shut, leave the input unread and wait for reopening() in its place.
    bool is_shut() const { return owner_.asleep_ && dry_ && takes_part(); }
    Instant reopening() const { return owner_.wake_at_; }

    // After each step in which it was open. `share` is how much was read, where 1 is all that can
    // pile up without holding the sender back. `dry` says that there was no more.
    void took(double share, bool dry);
    void set_held_upstream(Duration held) { held_upstream_ = held; }
    void close() { closed_ = true; }

    // How long the stream's rows may be held, here and upstream, if that has changed since the
    // last call.
    std::optional<Duration> news();

   private:
    friend class Gatherer;

    Duration longest_sleep() const;
    bool takes_part() const;

    Gatherer& owner_;
    Duration held_upstream_{};
    Duration announced_{};
    double share_ = 0;  // Since the owner last measured.
    bool in_burst_ = false;
    bool dry_ = false;
    bool closed_ = false;
  };

  explicit Gatherer(Duration budget) : budget_(budget) {}

  Inlet& add_inlet() { return inlets_.emplace_back(*this); }

  void begin_step(Instant now);
  // True if the inlets have news.
  bool end_step(Instant now);

  // The run is stopping, so nothing more is held. Any thread may call this, and then rings.
  void cancel() { cancelled_.store(true); }

 private:
  struct Intake {
    Duration span;
    double share;      // The largest share that any inlet took.
    Duration longest;  // The longest sleep that the budget allows.

    Duration fitting_sleep() const;
  };

  Intake measure(Instant now);
  void count_arrival(Instant now);
  void adjust_sleep(Instant now);

  Duration budget_;
  std::deque<Inlet> inlets_;
  std::atomic<bool> cancelled_{false};

  Duration sleep_{};  // Zero unless in waves.
  Instant wake_at_{};
  bool asleep_ = false;
  bool spending_ = false;  // In waves, or saturated since.

  Instant measured_at_{};
  bool arrived_ = false;  // In this step.
  int arrivals_ = 0;
  uint16_t empty_sleeps_ = 0;  // A bit for each sleep, with the last the lowest.
};

}  // namespace swell
