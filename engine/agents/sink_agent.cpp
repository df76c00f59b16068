#include "engine/agents/sink_agent.hpp"

#include <utility>

#include "engine/queue/prefetch.hpp"

namespace swell {

bool SinkAgent::step(Instant now) {
  bool progressed = false;
  if (phase_ == Phase::at_gate && part_.gate_open.load()) {
    sink_.open();
    phase_ = Phase::open;
    progressed = unflushed_ = true;
  }
  while (takes_input() && input_.has_item()) {
    const Message message = pop_and_prefetch(input_);
    if (const auto* batch = std::get_if<Batch>(&message)) {
      timed_ ? sink_.write(without_times(*batch), now) : sink_.write(*batch, now);
      part_.rows_in.add(batch->size());
      unflushed_ = true;
    } else if (const auto* schema = std::get_if<SchemaPtr>(&message)) {
      timed_ = (*schema)->is_timed();
      sink_.bind({(*schema)->fields, (*schema)->open});
      phase_ = Phase::at_gate;
      part_.report_bound();
    } else if (std::holds_alternative<EndReason>(message)) {
      sink_.close();
      phase_ = Phase::closed;
      part_.ended.store(now);
      part_.report_ended();
    }
    progressed = true;
  }
  input_.release();
  if (phase_ == Phase::open && std::exchange(unflushed_, false)) sink_.flush();
  return progressed;
}

bool SinkAgent::arm(WakeSet& wakes) { return !takes_input() || input_.arm_for_item(wakes); }

}  // namespace swell
