// Runs an operator, in the process stage. It takes from whichever input has something, since
// waiting for one in particular would deadlock a diamond, unless the plan shows that there is none.
#pragma once

#include <exception>
#include <vector>

#include "engine/agents/input_clock.hpp"
#include "engine/agents/part_state.hpp"
#include "engine/agents/state_budget.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "engine/queue/message.hpp"
#include "engine/run/agent.hpp"

namespace swell {

struct OperatorTerms {
  Clocks clocks = {};
  bool live = false;
  StateBudget* budget = nullptr;
};

class OperatorAgent final : public Agent, private Output {
 public:
  OperatorAgent(PartState& part, std::unique_ptr<Operator> op, std::vector<Lane<Message>*> inputs,
                std::vector<StreamOutlet*> outputs, const OperatorTerms& terms = {});

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;
  bool has_room() { return have_room(outputs_); }

  // For a caller that reads the input in place of step(), and may have a batch's results already.
  void on_message(Port port, const Message& message);
  void count_in(const Batch& batch) { part_.rows_in.add(batch.size()); }
  void emit(Port port, Batch batch) override;
  void fail_with(const std::exception_ptr& row_error);

 private:
  bool may_take(Port port);
  void on_schema(Port port, const Schema& schema);
  void on_batch(Port port, const Batch& batch);
  void announce_held();
  void on_end(Port port, EndReason reason);
  void advance();
  void count_state();
  void fail();
  void end_outputs(EndReason reason);

  PartState& part_;
  std::unique_ptr<Operator> operator_;
  StatefulOperator* stateful_;  // The same, if it is one.
  OperatorTerms terms_;
  std::vector<Lane<Message>*> inputs_;
  std::vector<StreamOutlet*> outputs_;
  std::vector<Schema> schemas_;
  std::vector<Duration> held_;  // For each input.
  Duration announced_{};
  InputClock clock_;
  EventTime now_ = min_time;  // As a stateful operator was last told.
  Watermark passed_on_;
  std::vector<StreamOutlet*> timed_outputs_;
  std::optional<Port> first_input_;  // Until it has ended.
  bool behind_ = false;              // advance() has work to do.
  size_t state_bytes_ = 0;
  size_t schemas_seen_ = 0;
  size_t inputs_ended_ = 0;
  EndReason worst_end_ = EndReason::complete;
  bool failed_ = false;
  Port first_port_ = 0;  // Takes turns, so that a busy input cannot starve the others.
};

}  // namespace swell
