// How a thread with nothing to do waits for what lies outside its node. A policy only decides.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "transport/core/instant.hpp"
#include "transport/core/wake_set.hpp"

namespace swell {

struct Wait {
  enum class Kind {
    go_on,  // Step again at once.
    spin,   // The same, but let any other thread have the core first.
    sleep,  // Until the doorbell rings or the time comes.
    block,  // The same, or until a transport is ready.
  };

  Kind kind = Kind::go_on;
  Instant until = never;
};

class WaitPolicy {
 public:
  virtual ~WaitPolicy() = default;

  // None of the thread's links or sources can progress, and none has for `idle`.
  virtual Wait next(const WakeSet& wakes, Instant now, Duration idle) = 0;
};

// `automatic` blocks, as `interrupt` does. Its waves are the Gatherer's.
enum class WaitMode { automatic, poll, interrupt, wave };

struct WaitOptions {
  WaitMode mode = WaitMode::automatic;
  Duration wave_sleep = std::chrono::milliseconds(10);
  Duration latency_budget = std::chrono::milliseconds(20);  // What waves may add, in all.
  // Set if the transport has nothing to block on: how long `automatic` may leave it unpolled.
  std::optional<Duration> longest_nap = {};
};

std::unique_ptr<WaitPolicy> make_wait_policy(const WaitOptions& options);

// `wait`, cut short so as to look again at a lane in backoff, which has been looked at `tries`
// times.
Wait backed_off(Wait wait, uint64_t tries, Instant now);

}  // namespace swell
