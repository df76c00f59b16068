// Runs a sink, in the send stage or on a helper thread.
#pragma once

#include "engine/agents/part_state.hpp"
#include "engine/queue/message.hpp"
#include "engine/run/agent.hpp"

namespace swell {

class SinkAgent final : public Agent {
 public:
  SinkAgent(PartState& part, Sink& sink, Lane<Message>& input)
      : part_(part), sink_(sink), input_(input) {}

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;

 private:
  enum class Phase { unbound, at_gate, open, closed };

  bool takes_input() const { return phase_ == Phase::unbound || phase_ == Phase::open; }

  PartState& part_;
  Sink& sink_;
  Lane<Message>& input_;
  Phase phase_ = Phase::unbound;
  bool timed_ = false;
  bool unflushed_ = false;
};

}  // namespace swell
