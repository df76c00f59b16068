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
  const bool gathers = inlet_.is_shut() && pending_ && now < pending_->deadline;
  bool progressed = !gathers && read(now);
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
  pending_.reset();
  for (int i = 0; i < pulls && !pending_ && !ended_ && have_room(outputs_); ++i) {
    match(
        pull(now), [&](Batch&& batch) { on_batch(std::move(batch), now); },
        [this](SideOutput&& rows) { on_side_output(std::move(rows)); },
        [this](const Watermark& watermark) { outputs_[0]->emit(watermark); },
        [this](const EndReason& reason) { on_end(reason); },
        [this](const Pending& pending) { pending_ = pending; });
    progressed |= !pending_;
  }
  if (const size_t bytes = state_.source->state_bytes(); bytes != state_bytes_) {
    budget_.change(std::exchange(state_bytes_, bytes), bytes,
                   "read a smaller table, since each row of it is remembered until it is deleted");
  }
  inlet_.took(state_.source->intake() - before, pending_.has_value());
  return progressed;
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
  outputs_[0]->emit(std::move(batch));
}

void SourceAgent::on_side_output(SideOutput rows) {
  const Port port = rows.index + 1;
  if (port == state_.part.late_output) state_.late_rows.add(rows.batch.size());
  outputs_[port]->emit(std::move(rows.batch));
}

void SourceAgent::on_end(EndReason reason) {
  // Windows close when a live query is stopped, but not if a bad row elsewhere has stopped it.
  if (reason == EndReason::stopped && state_.stopped_by_failure.load()) reason = EndReason::failed;
  for (StreamOutlet* output : outputs_) output->emit(reason);
  ended_ = true;
  inlet_.close();
  state_.report_ended();
}

bool SourceAgent::arm(WakeSet& wakes) {
  const Armed armed = arm_all(outputs_, wakes);
  if (armed != Armed::open) return armed == Armed::waiting;
  if (!pending_) return ended_ || !state_.gate_open.load();
  wakes.expect_arrival(inlet_.is_shut() ? std::min(inlet_.reopening(), pending_->deadline)
                                        : pending_->until);
  if (!inlet_.is_shut() && pending_->descriptor >= 0) wakes.watch(pending_->descriptor, POLLIN);
  return true;
}

}  // namespace swell
