// Lets the control thread ask a source for its backlog, which costs nothing until it does. A source
// that is held back is not being stepped, so the control thread must be able to ask it directly.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "engine/graph/source.hpp"

namespace swell {

class BacklogGauge {
 public:
  // The source's thread holds the result while it calls the source.
  [[nodiscard]] std::unique_lock<std::mutex> use(Source& source, Instant now) {
    std::unique_lock lock(in_use_);
    if (is_wanted_.load()) measure(source, now);
    return lock;
  }

  // On the control thread. If the source is in a long call, this gives its last answer.
  Backlog read(Source& source) {
    using namespace std::chrono_literals;
    is_wanted_.store(true);
    for (const Instant deadline = Clock::now() + 10ms;
         is_wanted_.load() && Clock::now() < deadline;) {
      if (const std::unique_lock lock(in_use_, std::try_to_lock); lock) {
        measure(source, Clock::now());
      } else {
        std::this_thread::sleep_for(200us);
      }
    }
    const std::scoped_lock lock(last_mutex_);
    return last_;
  }

 private:
  void measure(Source& source, Instant now) {
    const Backlog backlog = source.backlog(now);
    const std::scoped_lock lock(last_mutex_);
    last_ = backlog;
    is_wanted_.store(false);
  }

  std::mutex in_use_;
  std::atomic<bool> is_wanted_{false};
  std::mutex last_mutex_;
  Backlog last_;
};

}  // namespace swell
