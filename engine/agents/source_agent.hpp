// Runs a source, in the receive stage or on a helper thread.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "engine/agents/part_state.hpp"
#include "engine/agents/state_budget.hpp"
#include "engine/run/agent.hpp"
#include "engine/run/gatherer.hpp"
#include "engine/wire/message.hpp"

namespace swell {

class SourceAgent final : public Agent {
 public:
  // `outputs` are the source's own stream, and then its side outputs.
  SourceAgent(PartState& state, Gatherer::Inlet& inlet, std::vector<StreamOutlet*> outputs,
              StateBudget& budget)
      : state_(state), inlet_(inlet), outputs_(std::move(outputs)), budget_(budget) {}

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;

 private:
  bool read(Instant now);
  bool wants_barrier() const;
  bool tend_checkpoints();
  bool commit();
  void save(std::optional<uint64_t> epoch, bool is_complete);
  Pulled pull(Instant now);
  void on_batch(Batch batch, Instant now);
  void on_side_output(SideOutput rows);
  void on_end(EndReason reason);

  PartState& state_;
  Gatherer::Inlet& inlet_;
  std::vector<StreamOutlet*> outputs_;
  StateBudget& budget_;
  size_t state_bytes_ = 0;
  bool ended_ = false;
  bool is_restored_ = false;
  bool is_parked_ = false;            // A suspend has stopped it, so it gives barriers and no end.
  std::optional<Pending> pending_;    // If the last pull gave nothing.
  std::deque<uint64_t> uncommitted_;  // The epochs of saves.
  uint64_t committed_ = 0;
};

}  // namespace swell
