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
  return progressed;
}

void SinkAgent::write(const Batch& batch, Instant now) {
  if (batch.columns.size() == state_.sink_columns) {
    state_.sink->write(batch, now);
  } else {
    state_.sink->write(batch.first_columns(state_.sink_columns), now);
  }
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
  return phase_ == Phase::closed || input_.arm_for_item(wakes);
}

}  // namespace swell
