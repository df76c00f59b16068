#include "engine/agents/operator_agent.hpp"

#include <algorithm>
#include <utility>

#include "data/error.hpp"
#include "engine/queue/prefetch.hpp"
#include "engine/wire/encoding.hpp"
#include "transport/core/invariant.hpp"
#include "transport/core/log.hpp"

namespace swell {

namespace {

// Lanes bound a step too, but a stream that nobody reads has none.
constexpr int max_advances_per_step = 64;

// A bounded source loses nothing by waiting, but a live one's writer is held up.
size_t lead_bytes(const OperatorTerms& terms) {
  const size_t share = terms.budget ? terms.budget->limit() / 8 : SIZE_MAX;
  return terms.live ? share : std::min(share, size_t{4} << 20);
}

}  // namespace

OperatorAgent::OperatorAgent(PartState& part, std::unique_ptr<Operator> op,
                             std::vector<Lane<Message>*> inputs, std::vector<StreamOutlet*> outputs,
                             const OperatorTerms& terms)
    : part_(part),
      operator_(std::move(op)),
      stateful_(dynamic_cast<StatefulOperator*>(operator_.get())),
      terms_(terms),
      inputs_(std::move(inputs)),
      outputs_(std::move(outputs)),
      schemas_(inputs_.size()),
      held_(inputs_.size()),
      clock_(inputs_.size(), terms.clocks, lead_bytes(terms)),
      first_input_(stateful_ ? stateful_->first_input() : std::nullopt) {}

bool OperatorAgent::step(Instant /*now*/) {
  bool progressed = false;
  for (int i = 0; behind_ && i < max_advances_per_step && has_room(); ++i) {
    advance();
    progressed = true;
  }
  const Port first = first_port_;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const Port port = (first + i) % inputs_.size();
    Lane<Message>& input = *inputs_[port];
    while (!behind_ && input.has_item() && has_room() && may_take(port)) {
      on_message(port, pop_and_prefetch(input));
      first_port_ = port + 1;
      progressed = true;
    }
    input.release();
  }
  for (StreamOutlet* output : outputs_) progressed |= output->publish();
  return progressed;
}

// The input has an item.
bool OperatorAgent::may_take(Port port) {
  if (inputs_.size() == 1) return true;
  const Message& next = *inputs_[port]->peek(0);
  if (std::holds_alternative<SchemaPtr>(next)) return true;
  if (schemas_seen_ < inputs_.size() || first_input_.value_or(port) != port) return false;
  if (stateful_ && !stateful_->wants(port)) return false;
  return failed_ || !std::holds_alternative<Batch>(next) || !clock_.is_far_ahead(port);
}

void OperatorAgent::on_message(Port port, const Message& message) {
  if (const auto* batch = std::get_if<Batch>(&message)) {
    ensure(schemas_seen_ == inputs_.size(), "no row moves before its operator is bound");
    if (port != first_input_) count_in(*batch);
    if (clock_.may_pause()) clock_.on_bytes(port, encoded_size(batch->columns, batch->rows));
    on_batch(port, *batch);
    if (!stateful_) return;
  } else if (const auto* watermark = std::get_if<Watermark>(&message)) {
    clock_.on_watermark(port, *watermark);
    if (stateful_) stateful_->on_time(port, watermark->time);
  } else if (const auto* schema = std::get_if<SchemaPtr>(&message)) {
    return on_schema(port, **schema);
  } else if (const auto* held = std::get_if<Held>(&message)) {
    held_[port] = held->most;
    return announce_held();
  } else {
    on_end(port, std::get<EndReason>(message));
  }
  advance();
}

// Emits some of what is due, and once that is all, the watermark or the end.
void OperatorAgent::advance() {
  Watermark watermark = clock_.now();
  behind_ = false;
  if (stateful_ && !failed_) {
    now_ = std::max(now_, watermark.time);
    count_state();
    try {
      behind_ = stateful_->advance(now_, *this) == Progress::more;
    } catch (const RowError&) {
      fail();
    }
    if (behind_) return;
    count_state();
    watermark.time = stateful_->watermark(now_);
  }
  if (inputs_ended_ == inputs_.size()) {
    if (!failed_) end_outputs(worst_end_);
    part_.report_ended();
  } else if (!failed_ && std::exchange(passed_on_, watermark) != watermark) {
    for (StreamOutlet* output : timed_outputs_) output->emit(watermark);
  }
}

void OperatorAgent::count_state() {
  const size_t bytes = stateful_->state_bytes();
  if (bytes == state_bytes_) return;
  part_.peak_state_bytes.add(bytes - std::min<uint64_t>(bytes, part_.peak_state_bytes.get()));
  const size_t before = std::exchange(state_bytes_, bytes);
  if (terms_.budget) terms_.budget->change(before, bytes, stateful_->state_hint());
}

void OperatorAgent::fail_with(const std::exception_ptr& row_error) try {
  if (!failed_) std::rethrow_exception(row_error);
} catch (const RowError&) {
  fail();
}

// In a handler of RowError.
void OperatorAgent::fail() {
  part_.report_current_exception();
  end_outputs(EndReason::failed);
  failed_ = true;
}

void OperatorAgent::on_schema(Port port, const Schema& schema) {
  schemas_[port] = schema;
  if (++schemas_seen_ < inputs_.size()) return;
  std::vector<Schema> results = operator_->bind(schemas_);
  ensure(results.size() == outputs_.size(), "an operator gives a schema for each output");
  for (Port out = 0; out < outputs_.size(); ++out) {
    if (results[out].is_timed()) timed_outputs_.push_back(outputs_[out]);
    outputs_[out]->emit(std::move(results[out]));
  }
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
  } catch (const FinalRowError&) {
    return fail();
  } catch (const RowError&) {
    if (batch.size() == 1) return fail();
  }
  const uint32_t half = batch.size() / 2;
  on_batch(port, batch.slice(0, half));
  on_batch(port, batch.slice(half, batch.size() - half));
}

void OperatorAgent::on_end(Port port, EndReason reason) {
  worst_end_ = std::max(worst_end_, reason);
  ++inputs_ended_;
  const bool whole = reason == EndReason::complete || (reason == EndReason::stopped && terms_.live);
  if (stateful_ && !whole) stateful_->on_cut_short(port);
  if (stateful_) stateful_->on_time(port, max_time);
  clock_.on_end(port, whole);
  if (port != first_input_) return;
  first_input_.reset();
  // No row can be right without all of it. Whatever cut it short has said why.
  if (reason != EndReason::complete && !std::exchange(failed_, true))
    end_outputs(EndReason::failed);
}

void OperatorAgent::end_outputs(EndReason reason) {
  for (StreamOutlet* output : outputs_) output->emit(reason);
}

void OperatorAgent::emit(Port port, Batch batch) {
  if (batch.size() == 0 || failed_) return;
  const bool late = port == part_.late_output;
  if (late && part_.late_rows.get() == 0 && !outputs_[port]->has_consumer()) {
    log_warning(
        "{}: a row came after its source had been idle, and found its window closed; such rows are "
        "counted and left out, so read the stream of late rows, or lengthen `idle`",
        part_.label);
  }
  (late ? part_.late_rows : part_.rows_out).add(batch.size());
  outputs_[port]->emit(std::move(batch));
}

bool OperatorAgent::arm(WakeSet& wakes) {
  const Armed armed = arm_all(outputs_, wakes);
  if (armed != Armed::open) return armed == Armed::waiting;
  if (behind_) return false;
  // One that may not be taken becomes so only by what comes on another.
  for (Port port = 0; port < inputs_.size() && inputs_ended_ < inputs_.size(); ++port) {
    if (!inputs_[port]->arm_for_item(wakes) && may_take(port)) return false;
  }
  return true;
}

}  // namespace swell
