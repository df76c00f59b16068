#include "engine/agents/operator_agent.hpp"

namespace swell {

namespace {

// Lanes bound a step too, but a stream that nobody reads has no lane.
constexpr int max_advances_per_step = 64;

}  // namespace

bool OperatorAgent::step(Instant now) {
  if (!driver_) {
    if (!state_.gate_open.load()) return false;
    driver_.emplace(state_, outputs_, context_);
    inputs_.emplace(lanes_, state_.part.table_input, driver_->clock(), driver_->aligner(),
                    driver_->selector());
  }
  OperatorDriver& driver = *driver_;
  WorkTimer timer(state_.idle);
  if (driver.is_behind() || now >= driver.next_release()) timer.start();
  bool progressed = false;
  for (int i = 0; driver.is_behind() && i < max_advances_per_step && has_room(); ++i) {
    driver.advance();
    progressed = true;
  }
  // Before the input too, since a busy operator may end every step behind.
  progressed |= release_if_due(now);
  progressed |= inputs_->poll([&] { return !driver.is_behind() && has_room(); },
                              [&](Port port, const Message& message) {
                                timer.start();
                                driver.on_message(port, message);
                              });
  progressed |= release_if_due(now);
  driver.judge_doubts(now);
  for (StreamOutlet* output : outputs_) progressed |= output->publish();
  return progressed;
}

bool OperatorAgent::release_if_due(Instant now) {
  if (now < driver_->next_release() || driver_->is_behind() || !has_room()) return false;
  driver_->release(now);
  return true;
}

bool OperatorAgent::arm(WakeSet& wakes) {
  if (!driver_) return !state_.gate_open.load();
  const Armed armed = arm_all(outputs_, wakes);
  if (armed != Armed::open) return armed == Armed::waiting;
  wakes.expect_arrival(std::min(driver_->next_release(), driver_->next_judgement()));
  return !driver_->is_behind() && inputs_->arm(wakes);
}

}  // namespace swell
