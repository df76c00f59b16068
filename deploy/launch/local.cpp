#include "deploy/launch/local.hpp"

#include <csignal>
#include <deque>

#include "deploy/launch/child.hpp"
#include "deploy/launch/listeners.hpp"
#include "deploy/launch/restarts.hpp"
#include "deploy/launch/supervisor.hpp"
#include "deploy/monitor/endpoint.hpp"
#include "deploy/monitor/survey.hpp"
#include "transport/catalog/transports.hpp"

namespace swell {
namespace {

class LocalNodes final : public NodeGroup {
 public:
  // The listeners exist before any child does, so there is no port to race for. The secret exists
  // only in the memory of this run's processes.
  LocalNodes(const LogicalPlan& plan, Watchers& watchers) : watchers_(watchers) {
    preload_transport(plan.runtime.transport);
    const Nonce secret = random_nonce();
    cluster_.secret.assign(secret.begin(), secret.end());
    if (plan.runtime.shared_metrics) metrics_ = listen_for_metrics(*plan.runtime.shared_metrics);
    std::vector<NodeLaunch> launches;
    for (NodeId node = 0; node < plan.node_names.size(); ++node) {
      cluster_.nodes.push_back({plan.node_names[node], {"127.0.0.1", 0}});
      launches.push_back({.node = node,
                          .listener = listen_at(cluster_.nodes.back().address),
                          .warns_for_all = node == 0});
      if (const auto& address = plan.runtime.metrics[node])
        launches.back().metrics = listen_for_metrics(*address);
    }
    for (NodeId node = 0; node < launches.size(); ++node) {
      children_.emplace_back([&](const ShowProgress& to_parent) {
        NodeLaunch launch = std::move(launches[node]);
        launch.lifeline = std::move(lifeline_.reader);
        watchers.page.reset();
        if (watchers.show_progress) launch.show_progress = to_parent;
        launch.show_first_checkpoint = to_parent;
        launches.clear();
        lifeline_.writer = {};
        metrics_ = {};
        return run_node(plan, cluster_, std::move(launch));
      });
    }
  }

  void watch(ControlLoop& loop, Handlers handlers) override {
    for (NodeId node = 0; node < children_.size(); ++node) {
      loop.watch(children_[node].descriptor(), [&child = children_[node], handlers, node] {
        if (child.read()) return true;
        handlers.ended(node, child.outcome(), child.death());
        return false;
      });
    }
    const TakeSnapshots take = [this, &loop](Inquiry inquiry, auto done) {
      survey(loop, cluster_, inquiry, std::move(done));
    };
    if (metrics_) serve_metrics(loop, std::move(metrics_), take);
    watchers_.serve(loop, take);
  }

  void stop(int signal) override {
    for (const Child& child : children_) child.signal(signal);
  }
  void abort() override { lifeline_.writer = {}; }
  void kill() override { stop(SIGKILL); }

  std::vector<Json> figures() const override {
    std::vector<Json> nodes;
    for (const Child& child : children_) {
      if (!child.figures().is_null()) nodes.push_back(child.figures());
    }
    return nodes;
  }

 private:
  Watchers& watchers_;
  Cluster cluster_;
  Descriptor metrics_;  // For all the nodes together.
  Pipe lifeline_;
  std::deque<Child> children_;
};

}  // namespace

RunResult run_locally(const LogicalPlan& plan, Watchers& watchers) {
  // Only a parent can start a node again.
  const bool restarts = plan.runtime.checkpoint && plan.runtime.checkpoint->restarts > 0;
  if (plan.node_names.size() == 1 && !restarts) {
    NodeLaunch launch{.show_progress = watchers.show_progress, .watchers = &watchers};
    if (const auto address = metrics_address({}, plan, 0))
      launch.metrics = listen_for_metrics(*address);
    return run_node(plan, {}, std::move(launch));
  }
  return run_with_restarts(plan, [&](const LogicalPlan& own) {
    LocalNodes group(own, watchers);
    ControlLoop loop;  // Only now, so that no child shares it.
    return supervise(loop, group, own.node_names, watchers.show_progress);
  });
}

}  // namespace swell
