#include "engine/control/coordinator.hpp"

#include <algorithm>
#include <utility>

namespace swell {

void Coordinator::on_rested() {
  is_rested_ = true;
  begin_if_due();
}

// The gate's parts learn the epoch from a barrier, and only then can ask for the next one.
void Coordinator::on_gate_open(GateId gate) {
  if (!leads_) return;
  if (gate == 0) effects_.start_rest();
  is_rested_ |= hurried_.contains(gate);
  awaited_.erase(gate);
  open_gates_.push_back(gate);
  wanted_ = std::max(wanted_, begun_ + 1);
  begin_if_due();
}

void Coordinator::suspend(uint32_t signal) {
  effects_.suspend_sources();
  if (!leads_ || next_ending_ != Ending::none) return;
  next_ending_ = Ending::suspend;
  next_signal_ = signal;
  for (GateId gate = 0; gate < gates_to_drain_; ++gate) {
    if (std::ranges::count(open_gates_, gate) == 0) awaited_.insert(gate);
  }
  // No gate opens before the leader is bound, so there is nothing to save.
  if (!is_bound_ && gates_to_drain_ == 0)
    return announce({Message::Kind::begin, 0, {}, next_ending_, signal});
  begin_if_due();
}

void Coordinator::on_all_drained(uint32_t signal) {
  if (next_ending_ != Ending::none) return;
  next_ending_ = Ending::drain;
  next_signal_ = signal;
  begin_if_due();
}

void Coordinator::begin_if_due() {
  const bool is_due = next_ending_ != Ending::none || (is_rested_ && wanted_ > begun_);
  if (!leads_ || !is_due || is_halted_ || !awaited_.empty()) return;
  if (begun_ > completed_ || ending_ != Ending::none) return;
  if (std::exchange(is_rested_, false)) effects_.start_rest();
  announce({Message::Kind::begin, begun_ + 1, {}, next_ending_, next_signal_, open_gates_});
}

void Coordinator::on_step(const CheckpointStep& step) {
  switch (step.kind) {
    case CheckpointStep::Kind::wanted:
      if (step.epoch > std::max(wanted_, begun_)) announce({Message::Kind::wanted, step.epoch});
      return;
    case CheckpointStep::Kind::saved:
      return announce({Message::Kind::saved, step.epoch, step.report});
    case CheckpointStep::Kind::recorded:
      return announce({Message::Kind::complete, step.epoch, step.report});
    case CheckpointStep::Kind::committed:
      is_over_ = true;
  }
}

void Coordinator::announce(const Message& message) {
  ByteWriter out;
  out.put(message.kind);
  out.put(message.epoch);
  out.put_text(message.report);
  out.put(message.ending);
  out.put(message.signal);
  for (const GateId gate : message.gates) out.put(gate);
  effects_.tell_coordinators(out.text());
  on_message(message);
}

void Coordinator::on_notice(const std::string& bytes) {
  ByteReader in(bytes);
  Message message{in.get_enum(Message::Kind::complete, "checkpoint notice"), in.get<uint64_t>(),
                  in.get_text(), in.get_enum(Ending::drain, "ending"), in.get<uint32_t>()};
  while (in.remaining() > 0) message.gates.push_back(in.get<GateId>());
  on_message(message);
}

void Coordinator::on_message(const Message& message) {
  switch (message.kind) {
    case Message::Kind::wanted:
      wanted_ = std::max(wanted_, message.epoch);
      return begin_if_due();
    case Message::Kind::begin:
      begun_ = message.epoch;
      ending_ = message.ending;
      signal_ = message.signal;
      is_over_ = begun_ == 0;
      if (ending_ == Ending::suspend) effects_.suspend_sources();
      if (!is_over_) effects_.begin_checkpoint(begun_, message.gates, ending_ == Ending::suspend);
      return;
    case Message::Kind::saved:
      if (!leads_) return;
      reports_.push_back(message.report);
      if (reports_.size() == nodes_ && !is_halted_)
        effects_.record_checkpoint(begun_, std::exchange(reports_, {}));
      return;
    case Message::Kind::complete:
      completed_ = message.epoch;
      effects_.commit_checkpoint(completed_, ending_ != Ending::none, message.report);
      return begin_if_due();
  }
}

}  // namespace swell
