// Opens a node's sources to find their columns, and keeps them until the engine takes them. A
// source that may wait is opened on a thread of its own, so the control thread never waits.
#pragma once

#include <memory>
#include <thread>

#include "engine/graph/event.hpp"
#include "plan/bind/catalog.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

class SourceSampler {
 public:
  // `report` is called on the loop, with each Sampled event or with a Failure.
  SourceSampler(ControlLoop& loop, const LogicalPlan& plan, NodeId node, size_t workers,
                Report report);
  ~SourceSampler() { stop(); }

  // Makes every source, and opens those that gate 0 waits for. Throws Failed.
  void open_early_sources();
  // Opens those that learn their columns from live input.
  void open_late_sources();

  // Any source that is still here, or is yet to be made, stops waiting for input.
  void stop();

  std::unique_ptr<Scanner> take(const StableId& id);

 private:
  struct Entry {
    const PlanNode& node;
    std::unique_ptr<Scanner> scanner = {};
    std::jthread opener = {};
  };

  void open(Entry& entry);
  void on_opened(const PlanNode& node, const Schema& schema);
  void report_if_early_are_open();

  ControlLoop& loop_;
  Report report_;
  NodeReport early_;
  size_t early_sources_ = 0;
  bool stopped_ = false;
  std::map<StableId, Entry> entries_;
};

}  // namespace swell
