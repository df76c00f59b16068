// The agent of `queues: adaptive`: measures a node's threads and lanes, asks the Controller, and
// switches the lanes. It runs a timer only while some thread is busy or some lane spins.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "engine/queue/controller.hpp"
#include "engine/queue/energy_meter.hpp"
#include "engine/run/runner.hpp"

namespace swell {

class Manager final : public Agent {
 public:
  // The threads have yet to start, and each lane joins two of them. `bell` is that of the thread
  // that is to run this agent, and `label` opens each line that it logs.
  Manager(std::string label, std::vector<Runner*> threads, std::vector<LaneControl*> lanes,
          const ControllerOptions& options, Doorbell& bell, EnergyMeter meter = EnergyMeter());

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;

 private:
  // Running totals. A Load is the difference of two.
  struct Reading {
    Instant at;
    std::vector<ThreadLoad> threads;
    std::vector<Traffic> lanes;
    std::optional<double> energy = {};

    Load since(const Reading& earlier) const;
  };

  Reading read(Instant now) const;
  void start_interval(Reading reading);
  Instant next_look() const;
  void carry_out(const std::vector<Decision>& decisions);

  std::string label_;
  std::vector<Runner*> threads_;
  std::vector<LaneControl*> lanes_;
  Duration interval_;
  EnergyMeter meter_;
  Controller controller_;

  std::optional<Reading> interval_start_;  // Absent while the node is idle.
  Reading last_look_;
  std::atomic<bool> stirred_{false};  // Set by any thread that has worked for a while.
  Waiter on_stir_;
};

}  // namespace swell
