#include "engine/agents/source_agent.hpp"

#include <poll.h>

#include <algorithm>

namespace swell {

namespace {

// Lanes bound a step too, but a stream that nobody reads has no lane.
constexpr int max_pulls_per_step = 1024;

}  // namespace

bool SourceAgent::step(Instant now) {
  if (!state_.gate_open.load()) return false;
  const auto lock = state_.backlog.use(*state_.source, now);
  const bool gathers = inlet_.is_shut() && pending_ && now < pending_->deadline;
  bool progressed = false;
  if (state_.saver) progressed |= tend_checkpoints();
  if (!gathers || wants_barrier()) progressed |= read(now);
  if (const auto held = inlet_.news()) {
    for (StreamOutlet* output : outputs_) output->emit(Held{*held});
    progressed = true;
  }
  for (StreamOutlet* output : outputs_) progressed |= output->publish();
  return progressed;
}

bool SourceAgent::read(Instant now) {
  const double before = state_.source->intake();
  const int pulls = state_.part.blocks ? 1 : max_pulls_per_step;
  bool progressed = false;
  WorkTimer timer(state_.idle);
  pending_.reset();
  for (int i = 0; i < pulls && !pending_ && !ended_ && !is_parked_ && have_room(outputs_); ++i) {
    timer.start();
    match(
        pull(now), [&](Batch&& batch) { on_batch(std::move(batch), now); },
        [this](SideOutput&& rows) { on_side_output(std::move(rows)); },
        [this](const Watermark& watermark) {
          outputs_[0]->emit(watermark);
          state_.watermark.store(watermark.time, std::memory_order_relaxed);
        },
        [this](const EndReason& reason) { on_end(reason); },
        [this](const Pending& pending) {
          pending_ = pending;
          if (pending.has_moved && state_.saver) state_.saver->note_change();
        });
    progressed |= !pending_;
    if (wants_barrier() && tend_checkpoints()) {
      pending_.reset();
      progressed = true;
    }
  }
  if (const size_t bytes = state_.source->state_bytes(); bytes != state_bytes_) {
    state_.state_bytes.store(bytes, std::memory_order_relaxed);
    budget_.change(std::exchange(state_bytes_, bytes), bytes,
                   "read a smaller table, since each row of it is remembered until it is deleted");
  }
  inlet_.took(state_.source->intake() - before, pending_.has_value());
  return progressed;
}

bool SourceAgent::wants_barrier() const {
  return state_.saver && !ended_ && state_.saver->barrier_due.load() > state_.saver->epoch();
}

// A barrier does not wait for room, since the consumer that would make some may be waiting for it.
bool SourceAgent::tend_checkpoints() {
  PartSaver& saver = *state_.saver;
  if (!std::exchange(is_restored_, true)) {
    state_.restore_counts();
    saver.restore(*state_.source);
    if (saver.last().has_ended) on_end(EndReason::complete);
    return true;
  }
  if (commit()) return true;
  if (is_parked_ && !ended_ && state_.stopped_by_failure.load()) {
    on_end(EndReason::failed);
    return true;
  }
  if (!wants_barrier()) return false;
  const uint64_t epoch = saver.barrier_due.load();
  if (!is_parked_ && (saver.drains_first.load() || !state_.source->can_save())) return false;
  save(epoch, false);
  for (StreamOutlet* output : outputs_) output->emit(Barrier{epoch});
  return true;
}

bool SourceAgent::commit() {
  const uint64_t epoch = state_.saver->commit_due.load();
  if (epoch <= committed_) return false;
  for (; !uncommitted_.empty() && uncommitted_.front() <= epoch; uncommitted_.pop_front())
    state_.source->commit();
  state_.saver->report_commit(committed_ = epoch);
  return true;
}

void SourceAgent::save(std::optional<uint64_t> epoch, bool is_complete) {
  state_.saver->save(epoch, [&](Snapshot& out) {
    if (!out.part.has_ended) {
      state_.source->save(out);
      uncommitted_.push_back(out.epoch);
    }
    state_.save_counts(out.part);
    out.part.has_ended = is_complete;
  });
}

Pulled SourceAgent::pull(Instant now) {
  try {
    return state_.source->pull(now);
  } catch (const RowError&) {
    state_.bad_rows.add();
    state_.report_current_exception();
    return EndReason::failed;
  }
}

void SourceAgent::on_batch(Batch batch, Instant now) {
  if (state_.rows_out.get() == 0) state_.first_row.store(now);
  state_.rows_out.add(batch.size());
  if (state_.saver) state_.saver->note_change();
  outputs_[0]->emit(std::move(batch));
}

void SourceAgent::on_side_output(SideOutput rows) {
  const Port port = rows.index + 1;
  if (state_.saver) state_.saver->note_change();
  if (port == state_.part.late_output) state_.late_rows.add(rows.batch.size());
  outputs_[port]->emit(std::move(rows.batch));
}

void SourceAgent::on_end(EndReason reason) {
  // Windows close when a live query is stopped, but not if a bad row elsewhere has stopped it.
  if (reason == EndReason::stopped && state_.stopped_by_failure.load()) reason = EndReason::failed;
  is_parked_ = reason == EndReason::stopped && state_.is_suspended.load();
  if (is_parked_) return;
  if (state_.saver && reason != EndReason::failed)
    save(std::nullopt, reason == EndReason::complete);
  for (StreamOutlet* output : outputs_) output->emit(reason);
  ended_ = true;
  inlet_.close();
  state_.ended.store(Clock::now());
  state_.report_ended();
}

bool SourceAgent::arm(WakeSet& wakes) {
  const Armed armed = arm_all(outputs_, wakes);
  if (armed != Armed::open) return armed == Armed::waiting;
  if (!pending_) return ended_ || is_parked_ || !state_.gate_open.load();
  wakes.expect_arrival(inlet_.is_shut() ? std::min(inlet_.reopening(), pending_->deadline)
                                        : pending_->until);
  if (!inlet_.is_shut() && pending_->descriptor >= 0) wakes.watch(pending_->descriptor, POLLIN);
  return true;
}

}  // namespace swell
