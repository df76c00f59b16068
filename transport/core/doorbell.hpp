// How one thread wakes another. A ring costs a system call only if the owner is asleep.
#pragma once

#include <poll.h>

#include <atomic>
#include <cstdint>
#include <vector>

#include "transport/core/counter.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/core/instant.hpp"

namespace swell {

class Doorbell {
 public:
  Doorbell();

  // Any thread. The ring is remembered until the owner clears it.
  void ring();
  // Like ring(), but never passed on to the deputy. Returns true if the owner was asleep.
  bool ring_owner();

  // For threads that share their work: a ring that finds the owner awake is passed on to the
  // deputy's bell, and so wakes the first sleeping thread in the chain. Set it before any thread
  // rings.
  void set_deputy(Doorbell& deputy) { deputy_ = &deputy; }
  bool has_deputy() const { return deputy_ != nullptr; }

  // Only the owning thread calls the rest: it clears, looks for work, and only then sleeps.
  void clear() { state_.exchange(State::quiet); }
  bool rung() const { return state_.load() == State::rung; }
  // Each returns on a ring or at `until`, and may return sooner.
  void sleep(Instant until);
  void sleep(Instant until, std::vector<pollfd>& or_until_ready);

  uint64_t sleeps() const { return sleeps_.get(); }
  // The sleeps that were ended by something other than their timer.
  uint64_t wakes() const { return wakes_.get(); }

 private:
  // A futex is cheaper than an eventfd, but cannot be waited for together with sockets.
  enum class State : uint32_t { quiet, rung, on_futex, on_eventfd };

  bool fall_asleep(State how);

  std::atomic<State> state_{State::quiet};
  Doorbell* deputy_ = nullptr;
  Descriptor eventfd_;
  Counter sleeps_;
  Counter wakes_;
};

// One reason to ring a doorbell, which rings it only if its owner has asked.
//
// The owner calls want() and then checks its condition again; the other thread makes the condition
// true and then calls notify(). With all four accesses sequentially consistent, at least one of
// the two sees the other's write, so no wake-up is lost.
class Waiter {
 public:
  explicit Waiter(Doorbell& bell) : bell_(bell) {}

  const Doorbell& bell() const { return bell_; }

  void want() { wanted_.store(true); }
  void notify() {
    if (wanted_.load() && wanted_.exchange(false)) bell_.ring();
  }

 private:
  Doorbell& bell_;
  std::atomic<bool> wanted_{false};
};

}  // namespace swell
