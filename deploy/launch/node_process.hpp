// Runs one node in this process. The calling thread becomes its `control` thread: it joins the
// other nodes, starts the stages, and carries notices, signals and failures to the Lifecycle.
#pragma once

#include "deploy/cluster/cluster.hpp"
#include "deploy/launch/result.hpp"
#include "deploy/launch/watchers.hpp"
#include "plan/bind/catalog.hpp"
#include "plan/logical/logical_plan.hpp"
#include "plan/place/physical_plan.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

// Steers a node in place of signals. The node calls it on the control thread.
class NodeOwner {
 public:
  // For handlers that are posted to the loop.
  struct Controls {
    ControlLoop& loop;
    std::function<void()> stop;
    std::function<void()> abort;
    std::function<Json()> figures;
  };

  virtual ~NodeOwner() = default;

  // The controls work until the node drops the result.
  virtual Cancellable attach(Controls controls) = 0;
  // The query has been accepted, and rows may now move.
  virtual void on_start(const PhysicalPlan& plan, const Catalog& catalog) = 0;
};

struct NodeLaunch {
  NodeId node = 0;
  Descriptor listener = {};  // Not needed by a query of one node.
  // A pipe whose closing aborts the node. With one, a second signal is its owner's to act on. A
  // byte on it says that a stop signal will follow once standard input has been read.
  Descriptor lifeline = {};
  ShowProgress show_progress = {};
  ShowProgress show_first_checkpoint = {};  // Tells whoever restarts the nodes that they work.
  Descriptor metrics = {};                  // A listener, if it is to serve them.
  bool warns_for_all = true;                // This node logs the warnings that apply to every node.
  std::string link_host = {};    // For libfabric and UCX, if `listener` is on every interface.
  Watchers* watchers = nullptr;  // If this node is the whole run.
  NodeOwner* owner = nullptr;
};

// Unless the node has an owner, stop signals must already be held.
RunResult run_node(const LogicalPlan& plan, const Cluster& cluster, NodeLaunch launch);

}  // namespace swell
