// Chooses the input that an operator reads next. It takes from whichever input has a message, since
// waiting for one in particular would deadlock a diamond. It passes over an input only where the
// plan shows that to be safe: before a table has ended, while the operator does not want it,
// while it waits at a barrier, or while it is far ahead in time.
#pragma once

#include <optional>
#include <vector>

#include "engine/agents/barrier_aligner.hpp"
#include "engine/agents/input_clock.hpp"
#include "engine/agents/prefetch.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "engine/wire/message.hpp"

namespace swell {

class InputGate {
 public:
  // `clock`, `aligner` and `selector`, which may be null, must outlive this.
  InputGate(std::vector<Lane<Message>*> lanes, std::optional<Port> table_input,
            const InputClock& clock, const BarrierAligner& aligner, const InputSelector* selector)
      : lanes_(std::move(lanes)),
        table_input_(table_input),
        clock_(clock),
        aligner_(aligner),
        selector_(selector) {}

  // Calls `take(port, message)` for as long as `is_ready()`, and some input has a message that may
  // be taken. False if it took none.
  bool poll(auto is_ready, auto take) {
    bool took = false;
    for (size_t i = 0, first = first_port_; i < lanes_.size(); ++i) {
      const Port port = (first + i) % lanes_.size();
      Lane<Message>& lane = *lanes_[port];
      while (lane.has_item() && is_ready() && may_take(port)) {
        const Message message = pop_and_prefetch(lane);
        if (std::holds_alternative<EndReason>(message)) note_end(port);
        take(port, message);
        first_port_ = port + 1;
        took = true;
      }
      lane.release();
    }
    return took;
  }

  // Before sleeping. False if there is a message to take after all.
  bool arm(WakeSet& wakes) {
    // An input that is passed over becomes readable only through a message on another input.
    for (Port port = 0; port < lanes_.size() && ended_ < lanes_.size(); ++port) {
      if (!lanes_[port]->arm_for_item(wakes) && may_take(port)) return false;
    }
    return true;
  }

 private:
  // The input has a message.
  bool may_take(Port port) const {
    if (lanes_.size() == 1) return true;
    if (table_input_.value_or(port) != port || aligner_.waits(port)) return false;
    if (selector_ && !selector_->wants(port)) return false;
    // The time of an input at its barrier stands still, so a pause for it would never end.
    if (aligner_.is_aligning()) return true;
    return !std::holds_alternative<Batch>(*lanes_[port]->peek(0)) || !clock_.is_far_ahead(port);
  }

  void note_end(Port port) {
    ++ended_;
    if (port == table_input_) table_input_.reset();
  }

  std::vector<Lane<Message>*> lanes_;
  std::optional<Port> table_input_;  // Until it has ended.
  const InputClock& clock_;
  const BarrierAligner& aligner_;
  const InputSelector* selector_;
  size_t ended_ = 0;
  Port first_port_ = 0;  // Takes turns, so that a busy input cannot starve the others.
};

}  // namespace swell
