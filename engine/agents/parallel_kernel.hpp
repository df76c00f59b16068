// A stateless operator as a kernel that any number of workers may run. Each has a copy of the
// operator, with its own pools, and works out the results of some batches ahead of their turn. An
// OperatorAgent then takes the messages in order, and is given those results.
#pragma once

#include <mutex>

#include "engine/agents/operator_agent.hpp"
#include "engine/schedule/pool.hpp"
#include "engine/schedule/tickets.hpp"

namespace swell {

class ParallelKernel final : public Kernel {
 public:
  ParallelKernel(PartState& part, MakeOperator make, Lane<Message>& input,
                 std::vector<StreamOutlet*> outputs, const Pool& pool);

  Attempt activate(WorkerId worker, Instant now) override;
  bool arm(WakeSet& wakes) override;

 private:
  struct Slot final : Output {
    struct Result {
      size_t message;
      Port port;
      Batch batch;
    };

    void emit(Port port, Batch batch) override {
      results.push_back({worked, port, std::move(batch)});
    }

    std::vector<Message> messages;
    size_t worked = 0;  // The others come from a bad row on, and are left to the agent.
    std::vector<Result> results;
    std::exception_ptr failure;  // In the last that was worked, if that may not be tried again.
  };

  void take_input(Slot& slot);
  void work(WorkerId worker, Slot& slot, const Schema& schema);
  bool commit();

  const std::string& label_;
  MakeOperator make_;
  const Pool& pool_;
  std::vector<std::unique_ptr<Operator>> copies_;  // Each is made by its worker.

  std::mutex mutex_;  // Over all that follows.
  Lane<Message>& input_;
  std::vector<StreamOutlet*> outputs_;
  OperatorAgent agent_;
  Tickets<Slot> tickets_;
  SchemaPtr schema_;
  bool ended_ = false;
};

}  // namespace swell
