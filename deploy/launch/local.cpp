#include "deploy/launch/local.hpp"

#include <algorithm>
#include <csignal>
#include <deque>

#include <fmt/format.h>

#include "deploy/launch/child.hpp"
#include "deploy/launch/node_process.hpp"
#include "deploy/launch/signals.hpp"
#include "transport/link/transports.hpp"

namespace swell {
namespace {

// How long an aborted node has to report, before it is killed.
constexpr Duration grace = std::chrono::seconds(2);

class Supervisor {
 public:
  Supervisor(const Plan& plan, const ShowProgress& show_progress)
      : plan_(plan), show_progress_(show_progress) {}

  RunResult run() {
    start_children();
    ControlLoop loop;  // Only now, so that no child shares it.
    for (NodeId node = 0; node < children_.size(); ++node) {
      loop.watch(children_[node].descriptor(), [this, &loop, node] {
        if (children_[node].read()) return true;
        on_ended(loop, node);
        return false;
      });
    }
    watch_stop_signals(
        loop, [this](int signal) { signal_all(signal); },
        [this, &loop](int signal) {
          abort_signal_ = signal;
          note({Failure::Kind::aborted, "aborted by a second signal"});
          abort_all(loop);
        });
    if (show_progress_) loop.every(progress_interval, [this] { show_progress_(figures()); });
    loop.run();
    if (abort_signal_ != 0) outcome_.signal = abort_signal_;
    return {outcome_, figures()};
  }

 private:
  // The listeners exist before any child does, so there is no port to race for. The secret exists
  // only in the memory of this run's processes.
  void start_children() {
    preload_transport(plan_.transport);
    Cluster cluster;
    const Nonce secret = random_nonce();
    cluster.secret.assign(secret.begin(), secret.end());
    std::vector<Descriptor> listeners;
    for (const std::string& name : plan_.graph.nodes) {
      cluster.nodes.push_back({name, {"127.0.0.1", 0}});
      listeners.push_back(listen_at(cluster.nodes.back().address));
    }
    for (NodeId node = 0; node < listeners.size(); ++node) {
      children_.emplace_back([&](const ShowProgress& to_parent) {
        NodeLaunch launch{node, std::move(listeners[node]), std::move(lifeline_.reader),
                          show_progress_ ? to_parent : nullptr};
        listeners.clear();
        lifeline_.writer = {};
        return run_node(plan_, cluster, std::move(launch));
      });
    }
  }

  void on_ended(ControlLoop& loop, NodeId node) {
    const Child& child = children_[node];
    if (child.death() && !killed_) {
      note({Failure::Kind::fault,
            fmt::format("lost node '{}': it {}", plan_.graph.nodes[node], *child.death())});
    }
    if (const auto& outcome = child.outcome()) {
      if (outcome->failure) note(*outcome->failure);
      outcome_.signal = std::max(outcome_.signal, outcome->signal);
    }
    // The others have been told, unless they are stuck or had yet to connect.
    if (outcome_.failure) abort_all(loop);
    if (std::ranges::none_of(children_, &Child::running)) loop.stop();
  }

  void note(const Failure& failure) {
    if (!outcome_.failure || failure.kind < outcome_.failure->kind) outcome_.failure = failure;
  }

  void signal_all(int signal) {
    for (const Child& child : children_) child.signal(signal);
  }

  void abort_all(ControlLoop& loop) {
    if (!std::exchange(lifeline_.writer, {})) return;
    loop.after(grace, [this] {
      killed_ = true;
      signal_all(SIGKILL);
    });
  }

  std::vector<Json> figures() const {
    std::vector<Json> nodes;
    for (const Child& child : children_) {
      if (!child.figures().is_null()) nodes.push_back(child.figures());
    }
    return nodes;
  }

  const Plan& plan_;
  const ShowProgress& show_progress_;
  Pipe lifeline_;
  std::deque<Child> children_;
  Outcome outcome_;
  int abort_signal_ = 0;
  bool killed_ = false;
};

}  // namespace

RunResult run_locally(const Plan& plan, const ShowProgress& show_progress) {
  if (plan.graph.nodes.size() == 1) return run_node(plan, {}, {.show_progress = show_progress});
  return Supervisor(plan, show_progress).run();
}

}  // namespace swell
