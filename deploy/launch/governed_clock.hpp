// Runs a node's governor on its control thread: measures the node's threads at each interval, and
// sets the clock of its cores. No timer runs while the node is idle.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "deploy/cluster/cluster.hpp"
#include "deploy/power/cpufreq.hpp"
#include "deploy/power/governor.hpp"
#include "engine/node/node.hpp"
#include "engine/queue/energy_meter.hpp"
#include "plan/logical/logical_plan.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

class GovernedClock {
 public:
  // Null unless the query asks for a governor on that node. Throws UsageError where none can work.
  static std::unique_ptr<GovernedClock> of(const LogicalPlan& plan, const Cluster& cluster,
                                           NodeId node);

  GovernedClock(const LogicalPlan& plan, NodeId node);

  // Before the node starts. The loop must outlive the node.
  void watch(ControlLoop& loop, Node& node);
  // Adds the clock that is set, and its mean over the threads' CPU time.
  void report(NodeStats& stats) const;

 private:
  struct Reading {
    Instant at;
    std::vector<ThreadStats> threads;
    std::optional<double> joules;
  };

  Reading read();
  void start_interval();
  void end_interval();
  Work work_since(const Reading& before, const Reading& now) const;
  void set(double ghz);

  std::string label_;
  Duration interval_;
  HeldClocks held_;
  Governor governor_;
  EnergyMeter meter_;
  ControlLoop* loop_ = nullptr;
  Node* node_ = nullptr;
  Reading last_;
  std::optional<double> ghz_;
  double cpu_seconds_ = 0;               // Up to the end of the last interval,
  double gigacycles_ = 0;                // and at the clocks that were set.
  std::atomic<bool> is_dormant_{false};  // Whichever thread clears it starts the timer.
};

}  // namespace swell
