// Finds the schemas that only this node can find: it opens the node's sources, and constructs its
// users' operators. Whatever may wait runs on a thread of its own, so the control thread never
// waits.
#pragma once

#include <map>
#include <memory>
#include <thread>

#include "engine/checkpoint/manifest.hpp"
#include "engine/graph/event.hpp"
#include "plan/bind/catalog.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

class Sampler {
 public:
  // `report` is called on the loop, with a Sampled event for each schema, or with a Failure.
  Sampler(ControlLoop& loop, NodeId node, size_t workers, Report report)
      : loop_(loop), node_(node), workers_(workers), report_(std::move(report)) {}
  ~Sampler() { stop(); }

  // Throws Failed.
  void open_sources(const LogicalPlan& plan, const Manifest* checkpoint);
  // Does nothing for an operator that it has been given before.
  void find_output(const PlanNode& op, const Schema& input);

  // Any source that is still here, or is yet to be opened, stops waiting for input.
  void stop();
  void stop_live_sources();

  // Gives up a source that has been opened, or one worker's share of it.
  std::unique_ptr<Scanner> take(const StableId& id, SourceShare of_workers);

 private:
  struct Job {
    std::unique_ptr<Scanner> scanner;  // Null for an operator.
    // The scanners, once workers have divided the source.
    std::vector<std::unique_ptr<Scanner>> shares;
    SourceShare of_nodes;
    bool is_live = false;
    std::jthread thread;
  };

  void run(const PlanNode& node, bool may_wait, std::function<SourceDescription()> find);

  ControlLoop& loop_;
  NodeId node_;
  size_t workers_;
  Report report_;
  bool stopped_ = false;
  bool stopped_live_ = false;
  std::map<StableId, Job> jobs_;
};

}  // namespace swell
