// Turns the messages of an operator's inputs into calls of the operator, and passes on its rows,
// its watermarks and its end. It reads no lane: its owner chooses the messages.
#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "engine/agents/barrier_aligner.hpp"
#include "engine/agents/doubted_rows.hpp"
#include "engine/agents/input_clock.hpp"
#include "engine/agents/part_state.hpp"
#include "engine/agents/state_budget.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "engine/wire/message.hpp"

namespace swell {

// What all the operators of a node share.
struct OperatorContext {
  bool live;  // The query is.
  StateBudget& budget;
  Duration latency_budget;
  uint32_t batch_rows = max_batch_rows;
};

class OperatorDriver final : public Output {
 public:
  // Makes the operator, so the part's gate must be open.
  OperatorDriver(PartState& state, std::vector<StreamOutlet*> outputs, OperatorContext context);

  // Only while the outputs have room and it is not behind.
  void on_message(Port port, const Message& message);

  // The operator has results that are due. advance() emits some of them, and after the last it
  // emits the watermark or the end.
  bool is_behind() const { return behind_; }
  void advance();

  // The changes that an operator holds are released once for each latency budget, so the first
  // after a quiet spell leave at once. release() is called as on_message() is.
  Instant next_release() const {
    return changes_ && !draining_ && changes_->holds_changes() ? next_release_ : never;
  }
  void release(Instant now);

  // Fails the operator if a row that it could not compute has stayed. See DoubtedRows.
  void judge_doubts(Instant now);
  Instant next_judgement() const { return draining_ ? never : doubts_.deadline(); }

  const InputClock& clock() const { return clock_; }
  const BarrierAligner& aligner() const { return aligner_; }
  const InputSelector* selector() const { return selector_; }

  // For an owner that has had another copy of the operator work out the results of a batch.
  void count_in(const Batch& batch) {
    if (state_.rows_in.get() == 0) state_.first_row.store(Clock::now());
    state_.rows_in.add(batch.size());
  }
  void emit(Port port, Batch batch) override;
  bool doubt(const RowError& error, int64_t sign) override;
  void fail_with(const std::exception_ptr& row_error);

 private:
  void on_batch(Port port, const Batch& batch);
  void run_in_slices(Port port, const Batch& batch);
  void emit_joined();
  void run_up_to_bad_row(Port port, const Batch& batch);
  void on_watermark(Port port, Watermark watermark);
  void on_held(Port port, Held held);
  void on_barrier(Port port, uint64_t epoch);
  void on_end(Port port, EndReason reason);
  void flush_if_aligned();
  void pass_barrier();
  void restore();
  void save(std::optional<uint64_t> epoch);
  void count_state();
  void fail();
  void end_outputs(EndReason reason);

  PartState& state_;
  OperatorContext context_;
  std::vector<StreamOutlet*> outputs_;
  std::vector<StreamOutlet*> timed_outputs_;

  std::unique_ptr<Operator> operator_;
  // The same object, or null if it lacks the interface.
  AdvancingOperator* advancing_;
  StateHolder* holder_;
  InputSelector* selector_;
  ChangeHolder* changes_;
  KeyExpirer* expirer_;

  Saveable* saveable_;

  InputClock clock_;
  BarrierAligner aligner_;
  EventTime now_ = min_time;        // As advance() last told the operator.
  EventTime last_time_ = min_time;  // The same, before the end of time.
  Watermark emitted_watermark_;
  std::vector<Duration> held_;  // For each input.
  Duration emitted_held_{};
  Instant next_release_{};
  DoubtedRows doubts_;
  bool is_in_slices_ = false;
  Batch joined_;  // Meanwhile: the slices that the first output is still to be given.
  size_t state_bytes_ = 0;

  EndReason worst_end_ = EndReason::complete;
  bool behind_;  // At first too, since an operator may finish before any input.
  bool has_failed_ = false;
  bool draining_ = false;  // Its outputs have ended, and it drops the rest of its input.
};

}  // namespace swell
