// Runs an operator in the process stage: gives its driver the messages that its input gate chooses,
// while its outputs have room.
#pragma once

#include <optional>
#include <vector>

#include "engine/agents/input_gate.hpp"
#include "engine/agents/operator_driver.hpp"
#include "engine/run/agent.hpp"

namespace swell {

class OperatorAgent final : public Agent {
 public:
  OperatorAgent(PartState& state, std::vector<Lane<Message>*> inputs,
                std::vector<StreamOutlet*> outputs, OperatorContext context)
      : state_(state), context_(context), lanes_(std::move(inputs)), outputs_(std::move(outputs)) {}

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;
  bool has_room() { return have_room(outputs_); }

 private:
  bool release_if_due(Instant now);

  PartState& state_;
  OperatorContext context_;
  std::vector<Lane<Message>*> lanes_;
  std::vector<StreamOutlet*> outputs_;
  // Made on the agent's own thread, once the part's gate is open.
  std::optional<OperatorDriver> driver_;
  std::optional<InputGate> inputs_;
};

}  // namespace swell
