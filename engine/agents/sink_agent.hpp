// Runs a sink, in the send stage or on a helper thread.
#pragma once

#include "engine/agents/part_state.hpp"
#include "engine/run/agent.hpp"
#include "engine/run/wall_clock.hpp"
#include "engine/wire/message.hpp"

namespace swell {

class SinkAgent final : public Agent {
 public:
  SinkAgent(PartState& state, Lane<Message>& input, uint32_t batch_rows)
      : state_(state), input_(input), batch_rows_(batch_rows) {}

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;

 private:
  enum class Phase { at_gate, open, closed };

  void write(const Batch& batch, Instant now);
  void on_barrier(uint64_t epoch);
  void prepare(std::optional<uint64_t> epoch);
  bool commit(uint64_t epoch);
  void close(EndReason reason, Instant now);

  PartState& state_;
  Lane<Message>& input_;
  uint32_t batch_rows_;
  WallClock clock_ = WallClock::of_system();
  Phase phase_ = Phase::at_gate;
  Pending next_tending_;
  uint64_t committed_ = 0;
};

}  // namespace swell
