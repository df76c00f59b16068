#include "engine/agents/sink_agent.hpp"

#include "engine/agents/prefetch.hpp"

namespace swell {

bool SinkAgent::step(Instant now) {
  bool progressed = false;
  bool unflushed = false;
  if (phase_ == Phase::at_gate && state_.gate_open.load()) {
    state_.sink->open();
    phase_ = Phase::open;
    progressed = unflushed = true;
  }
  for (; phase_ == Phase::open && input_.has_item(); progressed = true) {
    match(
        pop_and_prefetch(input_),
        [&](const Batch& batch) {
          write(batch, now);
          unflushed = true;
        },
        [&](const EndReason&) { close(now); }, [](const Watermark&) {}, [](const Held&) {});
  }
  input_.release();
  if (phase_ == Phase::open && unflushed) state_.sink->flush();
  if (phase_ == Phase::open && !progressed) next_tending_ = state_.sink->tend(now);
  return progressed;
}

void SinkAgent::write(const Batch& batch, Instant now) {
  if (batch.columns.size() == state_.sink_columns) {
    state_.sink->write(batch, now);
  } else {
    state_.sink->write(batch.first_columns(state_.sink_columns), now);
  }
  if (state_.rows_in.get() == 0) state_.first_row.store(now);
  state_.rows_in.add(batch.size());
}

void SinkAgent::close(Instant now) {
  state_.sink->close();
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
