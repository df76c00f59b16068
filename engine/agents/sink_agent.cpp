#include "engine/agents/sink_agent.hpp"

#include "engine/agents/prefetch.hpp"

namespace swell {

bool SinkAgent::step(Instant now) {
  bool progressed = false;
  bool unflushed = false;
  if (phase_ == Phase::at_gate) {
    if (!state_.gate_open.load()) return false;  // The control thread may be binding the sink.
    if (state_.saver) state_.sink->recover(state_.saver->last().note, state_.saver->staging());
    state_.sink->open();
    phase_ = Phase::open;
    progressed = unflushed = true;
  }
  WorkTimer timer(state_.idle);
  std::optional<int64_t> now_ns;
  for (; phase_ == Phase::open && input_.has_item(); progressed = true) {
    timer.start();
    match(
        pop_and_prefetch(input_),
        [&](const Batch& batch) {
          if (state_.latency) {
            if (!now_ns) now_ns = clock_.unix_ns(now);
            state_.latency->record(batch, *now_ns);
          }
          for_each_slice(batch, batch_rows_, [&](const Batch& slice) { write(slice, now); });
          unflushed = true;
        },
        [&](const Barrier& barrier) { on_barrier(barrier.epoch); },
        [&](const EndReason& reason) { close(reason, now); }, [](const Watermark&) {},
        [](const Held&) {});
  }
  input_.release();
  if (state_.saver) progressed |= commit(state_.saver->commit_due.load());
  if (phase_ == Phase::open && unflushed) state_.sink->flush();
  if (phase_ == Phase::open && !progressed) next_tending_ = state_.sink->tend(now);
  return progressed;
}

// A checkpoint begins only once the one before it is complete.
void SinkAgent::on_barrier(uint64_t epoch) {
  commit(state_.saver->epoch());
  state_.sink->flush();
  prepare(epoch);
}

void SinkAgent::prepare(std::optional<uint64_t> epoch) {
  state_.saver->save(epoch, [this](Snapshot& out) {
    Prepared prepared = state_.sink->prepare(out.epoch);
    out.part.note = std::move(prepared.note);
    out.part.staged = std::move(prepared.files);
  });
}

bool SinkAgent::commit(uint64_t epoch) {
  if (epoch <= committed_) return false;
  state_.sink->commit(committed_ = epoch);
  if (state_.saver->drains_first.load()) state_.sink->suspend();
  state_.saver->report_commit(epoch);
  return true;
}

void SinkAgent::write(const Batch& batch, Instant now) {
  if (!state_.part.repeated_inputs.empty()) return;
  if (state_.saver) state_.saver->note_change();
  if (batch.columns.size() == state_.sink_columns) {
    state_.sink->write(batch, now);
  } else {
    state_.sink->write(batch.first_columns(state_.sink_columns), now);
  }
  if (state_.rows_in.get() == 0) state_.first_row.store(now);
  state_.rows_in.add(batch.size());
}

void SinkAgent::close(EndReason reason, Instant now) {
  if (reason == EndReason::failed) state_.sink->note_failure();
  state_.sink->close();
  if (state_.saver && reason != EndReason::failed) prepare(std::nullopt);
  phase_ = Phase::closed;
  state_.ended.store(now);
  state_.report_ended();
}

bool SinkAgent::arm(WakeSet& wakes) {
  if (phase_ == Phase::at_gate) return !state_.gate_open.load();
  if (phase_ == Phase::closed) return true;
  wakes.expect_arrival(next_tending_.until);
  if (next_tending_.descriptor >= 0) wakes.watch(next_tending_.descriptor, POLLIN);
  return input_.arm_for_item(wakes);
}

}  // namespace swell
