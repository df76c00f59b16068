#include "engine/node/operator_agent.hpp"

#include <algorithm>
#include <utility>

#include "engine/data/error.hpp"
#include "engine/node/prefetch.hpp"
#include "transport/core/invariant.hpp"

namespace swell {

OperatorAgent::OperatorAgent(PartState& part, std::unique_ptr<Operator> op,
                             std::vector<Lane<Message>*> inputs, std::vector<StreamOutlet*> outputs)
    : part_(part),
      operator_(std::move(op)),
      inputs_(std::move(inputs)),
      outputs_(std::move(outputs)),
      schemas_(inputs_.size()),
      held_(inputs_.size()) {}

bool OperatorAgent::step(Instant /*now*/) {
  bool progressed = false;
  const Port first = first_port_;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const Port port = (first + i) % inputs_.size();
    Lane<Message>& input = *inputs_[port];
    while (input.has_item() && have_room(outputs_)) {
      const Message message = pop_and_prefetch(input);
      if (const auto* batch = std::get_if<Batch>(&message)) {
        ensure(schemas_seen_ == inputs_.size(), "no row moves before its operator is bound");
        part_.rows_in.add(batch->size());
        on_batch(port, *batch);
      } else if (const auto* schema = std::get_if<SchemaPtr>(&message)) {
        on_schema(port, **schema);
      } else if (const auto* held = std::get_if<Held>(&message)) {
        held_[port] = held->most;
        announce_held();
      } else {
        on_end(std::get<EndReason>(message));
      }
      first_port_ = port + 1;
      progressed = true;
    }
    input.release();
  }
  for (StreamOutlet* output : outputs_) progressed |= output->publish();
  return progressed;
}

void OperatorAgent::on_schema(Port port, const Schema& schema) {
  schemas_[port] = schema;
  if (++schemas_seen_ < inputs_.size()) return;
  std::vector<Schema> results = operator_->bind(schemas_);
  ensure(results.size() == outputs_.size(), "an operator gives a schema for each output");
  for (Port out = 0; out < outputs_.size(); ++out) outputs_[out]->emit(std::move(results[out]));
  part_.report_bound();
  announce_held();
}

// Any output may carry rows of the input that was held the longest.
void OperatorAgent::announce_held() {
  if (failed_ || schemas_seen_ < inputs_.size()) return;
  const Duration most = std::ranges::max(held_);
  if (std::exchange(announced_, most) == most) return;
  for (StreamOutlet* output : outputs_) output->emit(Held{most});
}

// Halves a batch that holds a bad row until that row stands alone. So the rows before it are
// delivered, and which rows those are does not depend on the size of batches.
void OperatorAgent::on_batch(Port port, const Batch& batch) {
  if (failed_) return;
  try {
    return operator_->on_batch(port, batch, *this);
  } catch (const RowError&) {
    if (batch.size() == 1) {
      part_.report_current_exception();
      end_outputs(EndReason::failed);
      failed_ = true;
      return;
    }
  }
  const uint32_t half = batch.size() / 2;
  on_batch(port, batch.slice(0, half));
  on_batch(port, batch.slice(half, batch.size() - half));
}

void OperatorAgent::on_end(EndReason reason) {
  worst_end_ = std::max(worst_end_, reason);
  if (++inputs_ended_ < inputs_.size()) return;
  if (!failed_) end_outputs(worst_end_);
  part_.report_ended();
}

void OperatorAgent::end_outputs(EndReason reason) {
  for (StreamOutlet* output : outputs_) output->emit(reason);
}

void OperatorAgent::emit(Port port, Batch batch) {
  if (batch.size() == 0) return;
  part_.rows_out.add(batch.size());
  outputs_[port]->emit(std::move(batch));
}

bool OperatorAgent::arm(WakeSet& wakes) {
  const Armed armed = arm_all(outputs_, wakes);
  if (armed != Armed::open) return armed == Armed::waiting;
  return inputs_ended_ == inputs_.size() ||
         std::ranges::all_of(inputs_, [&](auto* input) { return input->arm_for_item(wakes); });
}

}  // namespace swell
