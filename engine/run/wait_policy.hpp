// How a thread with nothing to do waits for its transports. A policy only decides.
#pragma once

#include <memory>

#include "transport/core/instant.hpp"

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

  // None of the thread's links can progress, and a paced source has a row at `arrival`.
  virtual Wait next(Instant now, Instant arrival) = 0;
};

enum class WaitMode { automatic, poll, interrupt, wave };

struct WaitOptions {
  WaitMode mode = WaitMode::automatic;
  Duration wave_sleep = std::chrono::milliseconds(10);
  Duration latency_budget = std::chrono::milliseconds(20);  // What `automatic` may add, in all.
};

std::unique_ptr<WaitPolicy> make_wait_policy(const WaitOptions& options);

}  // namespace swell
