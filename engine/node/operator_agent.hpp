// Runs an operator, in the process stage. It takes from whichever input has something, since
// waiting for one in particular would deadlock a diamond.
#pragma once

#include <vector>

#include "engine/node/message.hpp"
#include "engine/node/part_state.hpp"
#include "engine/run/agent.hpp"

namespace swell {

class OperatorAgent final : public Agent, private Output {
 public:
  OperatorAgent(PartState& part, std::unique_ptr<Operator> op, std::vector<Lane<Message>*> inputs,
                std::vector<StreamOutlet*> outputs);

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;

 private:
  void on_schema(Port port, const Schema& schema);
  void on_batch(Port port, const Batch& batch);
  void announce_held();
  void on_end(EndReason reason);
  void end_outputs(EndReason reason);
  void emit(Port port, Batch batch) override;

  PartState& part_;
  std::unique_ptr<Operator> operator_;
  std::vector<Lane<Message>*> inputs_;
  std::vector<StreamOutlet*> outputs_;
  std::vector<Schema> schemas_;
  std::vector<Duration> held_;  // For each input.
  Duration announced_{};
  size_t schemas_seen_ = 0;
  size_t inputs_ended_ = 0;
  EndReason worst_end_ = EndReason::complete;
  bool failed_ = false;
  Port first_port_ = 0;  // Takes turns, so that a busy input cannot starve the others.
};

}  // namespace swell
