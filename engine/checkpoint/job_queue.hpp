// The agent of a helper thread that runs the jobs which other threads give it, in their order.
#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "engine/run/agent.hpp"
#include "transport/core/doorbell.hpp"

namespace swell {

class JobQueue final : public Agent {
 public:
  explicit JobQueue(Doorbell& bell) : bell_(bell) {}

  void post(std::function<void()> job) {
    {
      const std::scoped_lock lock(mutex_);
      jobs_.push_back(std::move(job));
    }
    bell_.ring();
  }

  bool step(Instant /*now*/) override {
    std::unique_lock lock(mutex_);
    if (jobs_.empty()) return false;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    return true;
  }

  bool arm(WakeSet& /*wakes*/) override {
    const std::scoped_lock lock(mutex_);
    return jobs_.empty();
  }

 private:
  Doorbell& bell_;
  std::mutex mutex_;
  std::deque<std::function<void()>> jobs_;
};

}  // namespace swell
