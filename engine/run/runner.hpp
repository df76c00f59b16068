// Gives an agent a thread, a clock and a way to wait.
#pragma once

#include <atomic>
#include <csignal>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "engine/run/agent.hpp"
#include "engine/run/cycle_counter.hpp"
#include "engine/run/idle_clock.hpp"
#include "engine/run/wait_policy.hpp"
#include "transport/core/doorbell.hpp"

namespace swell {

// What ends the system call of a thread that is being joined. By default it is ignored.
inline constexpr int interrupt_signal = SIGURG;

struct ThreadStats {
  std::string name;
  Duration cpu{};
  uint64_t sleeps = 0;
  uint64_t wakes = 0;
  Duration busy{};  // With work to do, even if it was stuck in a system call or had no core.
  Cycles cycles = {};
};

class Runner {
 public:
  Runner(std::string name, Agent& agent, Doorbell& bell, const WaitOptions& options);
  ~Runner() { join(); }

  void start();
  // Asks the thread to end after its current step.
  void stop();
  // Waits until some other thread has stopped it.
  void await_end();
  // Stops the thread and waits for it, interrupting any system call that it is stuck in.
  void join();

  // The two halves of the thread's loop, which a simulation calls in place of start().
  bool step(Instant now);
  Wait prepare_to_wait(Instant now);
  const WakeSet& wakes() const { return wakes_; }
  const Doorbell& bell() const { return bell_; }

  ThreadStats stats() const;
  // Spinning counts. Any thread may ask.
  Duration idle_time(Instant now) const { return idle_.total(now); }
  // Before start(): has the thread call `alert` each time that it has worked for another `period`,
  // or for the shortest period of its alerts.
  void alert_every(Duration period, std::function<void()> alert);

 private:
  void run();

  std::string name_;
  Agent& agent_;
  Doorbell& bell_;
  std::unique_ptr<WaitPolicy> policy_;
  WakeSet wakes_;
  IdleClock idle_;
  uint64_t fruitless_waits_ = 0;  // Since the last progress.
  Instant first_fruitless_wait_{};
  std::vector<std::function<void()>> alerts_;
  Duration alert_period_ = Duration::max();
  Duration next_alert_ = Duration::max();  // In time worked.
  std::atomic<bool> stopping_{false};
  std::atomic<bool> ended_{false};
  Counter cpu_ns_;  // Once it has ended.
  std::optional<clockid_t> cpu_clock_;
  std::optional<CycleCounter> counter_;  // The thread makes it, and then sets `is_counting_`.
  std::atomic<bool> is_counting_{false};
  std::thread thread_;
};

// The CPU time of the calling thread.
Duration thread_cpu_time();

}  // namespace swell
