#include "engine/agents/operator_driver.hpp"

#include <algorithm>
#include <utility>

#include "engine/wire/encoding.hpp"
#include "transport/core/log.hpp"

namespace swell {

namespace {

// How far an input may be ahead before it is paused. A bounded source loses nothing by waiting,
// but the writer of a live source is held up.
size_t lead_bytes(const OperatorContext& context) {
  const size_t share = context.budget.limit() / 8;
  return context.live ? share : std::min(share, size_t{4} << 20);
}

}  // namespace

OperatorDriver::OperatorDriver(PartState& state, std::vector<StreamOutlet*> outputs,
                               OperatorContext context)
    : state_(state),
      context_(context),
      outputs_(std::move(outputs)),
      operator_(state.make_operator()),
      advancing_(dynamic_cast<AdvancingOperator*>(operator_.get())),
      holder_(dynamic_cast<StateHolder*>(operator_.get())),
      selector_(dynamic_cast<InputSelector*>(operator_.get())),
      changes_(dynamic_cast<ChangeHolder*>(operator_.get())),
      expirer_(dynamic_cast<KeyExpirer*>(operator_.get())),
      saveable_(dynamic_cast<Saveable*>(&operator_->unwrapped())),
      clock_(state.part.inputs.size(), state.part.alignment, lead_bytes(context)),
      aligner_(state.part.inputs.size()),
      held_(state.part.inputs.size()),

      behind_(advancing_ != nullptr) {
  if (holder_) holder_->on_growth([this] { count_state(); });
  for (StreamOutlet* output : outputs_) {
    if (output->schema()->is_timed()) timed_outputs_.push_back(output);
  }
  if (state.saver) restore();
}

void OperatorDriver::restore() {
  state_.restore_counts();
  if (saveable_) state_.saver->restore(*saveable_);
  now_ = last_time_ = state_.saver->last().marks.get("now");
  if (state_.saver->last().has_ended) end_outputs(EndReason::complete);
}

// No checkpoint may complete once a row has been lost to a failure.
void OperatorDriver::save(std::optional<uint64_t> epoch) {
  if (!state_.saver || has_failed_ || worst_end_ == EndReason::failed) return;
  state_.saver->save(epoch, [&](Snapshot& out) {
    state_.save_counts(out.part);
    if (out.part.has_ended) return;
    out.part.has_ended = !epoch && worst_end_ == EndReason::complete;
    out.mark("now", last_time_);
    if (!saveable_) return;
    if (out.part.has_ended || (now_ == max_time && !saveable_->outlasts_end()))
      return out.start_afresh();
    saveable_->save(out);
  });
}

void OperatorDriver::on_message(Port port, const Message& message) {
  match(
      message, [&](const Batch& batch) { on_batch(port, batch); },
      [&](const Watermark& watermark) { on_watermark(port, watermark); },
      [&](const Held& held) { on_held(port, held); },
      [&](const Barrier& barrier) { on_barrier(port, barrier.epoch); },
      [&](const EndReason& reason) { on_end(port, reason); });
}

void OperatorDriver::on_batch(Port port, const Batch& batch) {
  if (state_.part.repeated_inputs.contains(port)) return;
  if (port != state_.part.table_input) count_in(batch);
  if (clock_.may_pause()) clock_.on_bytes(port, encoded_size(batch.columns, batch.rows));
  batch.size() > context_.batch_rows ? run_in_slices(port, batch) : run_up_to_bad_row(port, batch);
  if (advancing_) advance();
}

// Only an operator that has no state is sent a batch of several slices.
void OperatorDriver::run_in_slices(Port port, const Batch& batch) {
  is_in_slices_ = true;
  for_each_slice(batch, context_.batch_rows,
                 [&](const Batch& slice) { run_up_to_bad_row(port, slice); });
  is_in_slices_ = false;
  emit_joined();
}

void OperatorDriver::emit_joined() {
  if (joined_.size() > 0) outputs_[0]->emit(std::exchange(joined_, {}));
}

void OperatorDriver::run_up_to_bad_row(Port port, const Batch& batch) try {
  if (draining_) return;
  isolate_bad_rows(
      batch, [&](const Batch& rows) { operator_->on_batch(port, rows, *this); },
      [&](const Batch& row, const RowError& error) {
        const auto signs = state_.part.signs.find(port);
        return signs != state_.part.signs.end() &&
               doubt(error, row.columns[signs->second].as<int64_t>()[row.rows[0]]);
      });
} catch (const RowError&) {
  fail();
}

void OperatorDriver::on_watermark(Port port, Watermark watermark) {
  clock_.on_watermark(port, watermark);
  if (selector_) selector_->on_input_watermark(port, watermark.time);
  advance();
}

// Any output may carry rows of the input that was held the longest.
void OperatorDriver::on_held(Port port, Held held) {
  held_[port] = held.most;
  const Duration most = std::ranges::max(held_);
  if (draining_ || std::exchange(emitted_held_, most) == most) return;
  for (StreamOutlet* output : outputs_) output->emit(Held{most});
}

void OperatorDriver::on_barrier(Port port, uint64_t epoch) {
  aligner_.on_barrier(port, epoch);
  if (selector_) selector_->on_input_barrier(port, true);
  flush_if_aligned();
  advance();
}

void OperatorDriver::flush_if_aligned() {
  if (!aligner_.is_aligned() || draining_) return;
  if (changes_) changes_->release();
  if (auto* inner = dynamic_cast<AdvancingOperator*>(&operator_->unwrapped())) inner->flush();
}

// Every change before the barrier has come, so a row that is still doubted is in the answer.
void OperatorDriver::pass_barrier() {
  judge_doubts(never);
  const uint64_t epoch = aligner_.pass();
  for (Port port = 0; selector_ && port < held_.size(); ++port)
    selector_->on_input_barrier(port, false);
  save(epoch);
  if (draining_) return;
  for (StreamOutlet* output : outputs_) output->emit(Barrier{epoch});
}

void OperatorDriver::on_end(Port port, EndReason reason) {
  worst_end_ = std::max(worst_end_, reason);
  aligner_.on_end();
  const bool whole =
      reason == EndReason::complete || (reason == EndReason::stopped && context_.live);
  if (selector_) selector_->on_input_end(port, whole);
  clock_.on_end(port, whole);
  if (changes_ && aligner_.running_inputs() == 0) changes_->release();
  flush_if_aligned();
  // No row can be right without the whole table. Whatever cut the table short has said why.
  if (port == state_.part.table_input && reason != EndReason::complete && !draining_)
    end_outputs(EndReason::failed);
  advance();
}

bool OperatorDriver::doubt(const RowError& error, int64_t sign) {
  doubts_.add(error.what(), sign);
  return true;
}

void OperatorDriver::judge_doubts(Instant now) try {
  if (!doubts_.empty() && !draining_) doubts_.judge(now);
} catch (const RowError&) {
  fail();
}

void OperatorDriver::release(Instant now) {
  next_release_ = now + context_.latency_budget;
  changes_->release();
  advance();
}

void OperatorDriver::advance() {
  Watermark watermark = clock_.now();
  behind_ = false;
  if (advancing_ && !draining_) {
    now_ = std::max(now_, watermark.time);
    if (now_ != max_time) last_time_ = now_;
    count_state();
    try {
      const Progress progress = advancing_->advance(now_, *this);
      behind_ = progress == Progress::more;
      if (progress == Progress::finished) end_outputs(EndReason::complete);
    } catch (const RowError&) {
      fail();
    }
    if (behind_) return;
    count_state();
    if (expirer_) state_.expired_keys.add(expirer_->expired_keys() - state_.expired_keys.get());
    watermark.time = advancing_->watermark(now_);
  }
  if (aligner_.running_inputs() == 0) {
    if (worst_end_ != EndReason::failed) judge_doubts(never);
    if (!draining_) end_outputs(worst_end_);
    save(std::nullopt);
    state_.report_ended();
  } else if (!draining_ && std::exchange(emitted_watermark_, watermark) != watermark) {
    for (StreamOutlet* output : timed_outputs_) output->emit(watermark);
    state_.watermark.store(watermark.time, std::memory_order_relaxed);
  }
  if (aligner_.is_aligned()) pass_barrier();
}

void OperatorDriver::count_state() {
  const size_t bytes = holder_ ? holder_->state_bytes() : 0;
  if (bytes == state_bytes_) return;
  state_.peak_state_bytes.add(bytes - std::min<uint64_t>(bytes, state_.peak_state_bytes.get()));
  state_.state_bytes.store(bytes, std::memory_order_relaxed);
  context_.budget.change(std::exchange(state_bytes_, bytes), bytes, holder_->state_hint());
}

void OperatorDriver::emit(Port port, Batch batch) {
  if (batch.size() == 0 || draining_) return;
  const bool late = port == state_.part.late_output;
  if (late && state_.late_rows.get() == 0 && !outputs_[port]->has_consumer()) {
    log_warning(
        "{}: a row came after its source had been idle, and found its window closed; such rows are "
        "counted and left out, so lengthen `idle`, or in a JSON query read this operator's stream "
        "of late rows",
        state_.part.label);
  }
  const bool bad = port == state_.part.errors_output;
  if (bad && state_.bad_rows.get() == 0) {
    log_warning(
        "{}: {}; the row is skipped, and later bad rows are only counted and sent on its "
        "stream of errors",
        state_.part.label, batch.columns[0].text(batch.rows[0]));
  }
  (bad ? state_.bad_rows : late ? state_.late_rows : state_.rows_out).add(batch.size());
  if (!is_in_slices_ || port != 0) return outputs_[port]->emit(std::move(batch));
  if (try_join(joined_, batch)) return;
  emit_joined();
  joined_ = std::move(batch);
}

void OperatorDriver::fail_with(const std::exception_ptr& row_error) try {
  if (!draining_) std::rethrow_exception(row_error);
} catch (const RowError&) {
  fail();
}

// In a handler of RowError.
void OperatorDriver::fail() {
  state_.report_current_exception();
  end_outputs(EndReason::failed);
}

void OperatorDriver::end_outputs(EndReason reason) {
  emit_joined();
  for (StreamOutlet* output : outputs_) output->emit(reason);
  draining_ = true;
  has_failed_ = reason == EndReason::failed;
  clock_.stop_pausing();
  if (state_.part.is_final_limit && reason == EndReason::complete) state_.report(LimitEnded());
}

}  // namespace swell
