// Runs a source, in the receive stage or on a helper thread.
#pragma once

#include <optional>

#include "engine/agents/part_state.hpp"
#include "engine/queue/message.hpp"
#include "engine/run/agent.hpp"
#include "engine/run/gatherer.hpp"

namespace swell {

class SourceAgent final : public Agent {
 public:
  SourceAgent(PartState& part, Source& source, Gatherer::Inlet& inlet, StreamOutlet& out,
              std::vector<StreamOutlet*> side_outputs = {})
      : part_(part), source_(source), inlet_(inlet), outputs_(std::move(side_outputs)) {
    outputs_.insert(outputs_.begin(), &out);
  }

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;

 private:
  bool may_pull() const { return !ended_ && part_.gate_open.load(); }
  void open();
  bool read(Instant now);
  void on_side_output(Port port, Batch batch);
  void warn_of_late_rows(const std::string& start) const;
  Pulled pull(Instant now);

  PartState& part_;
  Source& source_;
  Gatherer::Inlet& inlet_;
  std::vector<StreamOutlet*> outputs_;  // Its own stream, and then the side outputs.
  bool opened_ = false;
  bool ended_ = false;
  std::optional<Pending> pending_;
};

}  // namespace swell
