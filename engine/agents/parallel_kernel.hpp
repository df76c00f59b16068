// A stateless operator as a kernel that any number of workers may run. Each has a copy of the
// operator, with its own pools, and works out the results of some batches ahead of their turn. An
// OperatorDriver then takes the messages in order, and is given those results.
#pragma once

#include <mutex>

#include "engine/agents/operator_driver.hpp"
#include "engine/schedule/pool.hpp"
#include "engine/schedule/tickets.hpp"

namespace swell {

class ParallelKernel final : public Kernel {
 public:
  ParallelKernel(PartState& state, Lane<Message>& input, std::vector<StreamOutlet*> outputs,
                 OperatorContext context, const Pool& pool);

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
    size_t worked = 0;  // Messages with results. The rest, from a bad row on, go to the driver.
    std::vector<Result> results;
    std::exception_ptr failure;  // A FinalRowError in the last message that was worked.
  };

  void take_input(Slot& slot);
  void work(WorkerId worker, Slot& slot);
  bool commit();

  PartState& state_;
  OperatorContext context_;
  const Pool& pool_;
  std::vector<std::unique_ptr<Operator>> copies_;  // Each is made by its worker.

  std::mutex mutex_;  // Over all that follows.
  Lane<Message>& input_;
  std::vector<StreamOutlet*> outputs_;
  std::optional<OperatorDriver> driver_;  // Once the gate is open.
  Tickets<Slot> tickets_;
  bool ended_ = false;
};

}  // namespace swell
