// An operator as a kernel that one worker at a time may run.
#pragma once

#include <mutex>

#include "engine/agents/operator_agent.hpp"
#include "engine/schedule/kernel.hpp"

namespace swell {

class SequentialKernel final : public Kernel {
 public:
  SequentialKernel(const std::string& label, std::unique_ptr<OperatorAgent> agent)
      : label_(label), agent_(std::move(agent)) {}

  // After an exception it stays taken.
  Attempt activate(WorkerId /*worker*/, Instant now) override try {
    if (set_running(true)) return {Attempt::Event::taken};
    const auto event = agent_->step(now)    ? Attempt::Event::ran
                       : agent_->has_room() ? Attempt::Event::empty
                                            : Attempt::Event::full;
    set_running(false);
    return {event};
  } catch (const std::exception&) {
    throw Failed(Failure::from_current_exception(label_));
  }

  bool arm(WakeSet& wakes) override {
    const std::scoped_lock lock(mutex_);
    return running_ || agent_->arm(wakes);
  }

 private:
  bool set_running(bool running) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(running_, running);
  }

  const std::string& label_;
  std::unique_ptr<OperatorAgent> agent_;
  // A worker that only arms must not look as if it ran, or another could sleep through a ring.
  std::mutex mutex_;
  bool running_ = false;
};

}  // namespace swell
