#include "deploy/launch/node_process.hpp"

#include <csignal>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "deploy/launch/connections.hpp"
#include "deploy/launch/governed_clock.hpp"
#include "deploy/launch/node_checkpoints.hpp"
#include "deploy/launch/node_planner.hpp"
#include "deploy/launch/peers.hpp"
#include "deploy/launch/resolved_options.hpp"
#include "deploy/launch/signals.hpp"
#include "deploy/monitor/endpoint.hpp"
#include "deploy/monitor/inspection.hpp"
#include "deploy/monitor/stats.hpp"
#include "deploy/monitor/survey.hpp"
#include "engine/queue/energy_meter.hpp"
#include "plan/place/final_limits.hpp"
#include "plan/planner/planner.hpp"
#include "transport/catalog/transports.hpp"
#include "transport/core/interface.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// On the address that the node listens at, and no other.
std::unique_ptr<Transport> transport_for(const PhysicalPlan& plan, const NodeLaunch& launch) {
  const Runtime& runtime = plan.logical.runtime;
  TransportOptions options = runtime.transport;
  if (launch.listener) options.host = SocketAddress::of(launch.listener.get()).host();
  if (!launch.link_host.empty()) options.host = launch.link_host;
  // A part may have a file, a way to be stopped and a thread. A local run's nodes inherit some.
  const auto parts = std::ranges::count(plan.graph.parts, launch.node, &Part::node);
  options.descriptors_needed =
      spare_descriptors + plan.graph.nodes.size() +
      connections_of(plan.graph, launch.node, plan.logical.is_script).size() +
      3 * static_cast<size_t>(parts) + runtime.options[launch.node].workers.value_or(0);
  return make_transport(options);
}

NodeStats stats_before_start(const Graph& graph, NodeId node) {
  NodeStats stats;
  for (PartId id = 0; id < graph.parts.size(); ++id) {
    if (graph.parts[id].node == node) stats.parts.push_back({id, 0, 0, 0, never, never});
  }
  for (const Link& link : graph.links()) {
    if (link.from == node) stats.links.push_back({link, false, 0, 0, 0, {}});
  }
  return stats;
}

// A node starts in these steps, and each waits for the one before it:
//
//   join the other nodes -> sample the sources -> plan -> open the links -> start the engine
class NodeProcess final : private Lifecycle::Effects {
 public:
  NodeProcess(const LogicalPlan& query, const Cluster& cluster, NodeLaunch launch)
      : query_(query),
        launch_(std::move(launch)),
        plan_(outline_of(query)),
        transport_(transport_for(plan_, launch_)),
        options_(resolve_options(query, cluster, launch_.node, *transport_, launch_.warns_for_all)),
        governed_(GovernedClock::of(query, cluster, launch_.node)),
        checkpoints_(make_checkpoints()),
        lifecycle_(query.node_names.size(), query.gates(), *this,
                   checkpoints_ ? &checkpoints_->coordinator() : nullptr),
        sampler_(loop_, launch_.node, *options_.workers,
                 [this](const Event& event) { on_event(event); }),
        peers_(loop_, plan_, cluster, launch_.node, *transport_,
               {.joined = [this] { on_joined(); },
                .linked = [this] { attempt([this] { start_engine(); }); },
                .renewed =
                    [this] {
                      if (node_) node_->ring_all();
                    },
                .received = [this](Bytes message) { on_notice(Notice::decode(message)); },
                .failed = [this](const Failure& failure) { on_event(failure); },
                .gave_up = [this](const Failure& failure) { give_up(failure); },
                .visited =
                    [this](Socket visitor, const ConnectionId& id) {
                      answer_survey(loop_, std::move(visitor),
                                    snapshot({static_cast<Inquiry::Kind>(id.from), id.to}));
                    }}) {}

  RunResult run() {
    const Cancellable attached = launch_.owner ? attach_owner() : nullptr;
    if (!launch_.owner) watch_requests();
    offer_figures();
    peers_.join(std::move(launch_.listener));
    loop_.run();

    Outcome outcome = lifecycle_.outcome();
    if (abort_signal_ != 0) outcome.signal = abort_signal_;
    if (checkpoints_ && !outcome.failure && outcome.signal == 0) checkpoints_->note_success();
    return {outcome, {figures()}};
  }

 private:
  const std::string& name() const { return query_.node_names[launch_.node]; }

  // Starting.

  void attempt(const auto& step) try {
    if (!over_) step();
  } catch (const std::exception&) {
    on_event(Failure::from_current_exception(fmt::format("node '{}'", name())));
  }

  std::unique_ptr<NodeCheckpoints> make_checkpoints() {
    if (!query_.runtime.checkpoint) return nullptr;
    return std::make_unique<NodeCheckpoints>(
        loop_, query_, launch_.node, node_,
        NodeCheckpoints::Handlers{.tell_others =
                                      [this](const std::string& notice) {
                                        tell_others({Notice::Kind::checkpoint, 0, notice});
                                      },
                                  .suspend_sources = [this] { suspend_sources(); },
                                  .completed =
                                      [this](uint64_t epoch) {
                                        peers_.end_round();
                                        if (epoch == 1 && launch_.show_first_checkpoint)
                                          launch_.show_first_checkpoint(std::array{figures()});
                                      }});
  }

  void on_joined() {
    if (over_) return leave();
    if (!checkpoints_ || checkpoints_->has_started()) return open_sources();
    if (launch_.node != 0) return;
    attempt([this] {
      const std::string manifest = checkpoints_->lead();
      tell_others({Notice::Kind::resumed, 0, manifest});
      on_resumed(manifest);
    });
  }

  void on_resumed(const std::string& manifest) override {
    if (!checkpoints_) throw Malformed("a manifest, in a run without checkpoints");
    try {
      checkpoints_->start(manifest);
    } catch (const std::exception&) {
      return loop_.post([this, failure = failure_to_start()] { on_event(failure); });
    }
    planner_.catalog().pin_bytes(checkpoints_->manifest().source_bytes);
    if (peers_.has_joined()) loop_.post([this] { open_sources(); });
  }

  void open_sources() {
    if (checkpoints_ && checkpoints_->manifest().has_succeeded) {
      lifecycle_.skip();
      return leave_if_over();
    }
    attempt([this] {
      sampler_.open_sources(query_, checkpoints_ ? &checkpoints_->manifest() : nullptr);
    });
    waiting_ = loop_.timer(patience_with_peers,
                           [this] { attempt([this] { planner_.check_while_waiting(); }); });
  }

  // Reports come in bursts, and one turn of planning serves a whole burst.
  void on_report(const std::string& report) override {
    planner_.add_report(report);
    if (!std::exchange(plan_is_due_, true)) loop_.post([this] { attempt([this] { plan(); }); });
  }

  void plan() {
    plan_is_due_ = false;
    std::optional<NodePlanner::Planned> planned = planner_.advance(node_.has_value());
    if (!planned) return;
    if (checkpoints_) checkpoints_->resume(planned->plan);
    if (node_) {
      for (const GateId gate : planned->gates) bind_engine(gate, planned->plan.graph);
      return;
    }
    waiting_ = {};
    plan_ = std::move(planned->plan);
    lifecycle_.expect_final_limits(final_limits(plan_.logical).size());
    peers_.open_links();
  }

  void start_engine() {
    const auto connect = [this](const Link& link) { return peers_.take(link); };
    const auto report = [this](Event event) {
      loop_.post([this, event = std::move(event)] { on_event(event); });
    };
    node_.emplace(plan_.graph, launch_.node, options_, connect, report,
                  checkpoints_ ? std::optional(checkpoints_->setup(planner_.catalog().bytes()))
                               : std::nullopt);
    if (suspended_) node_->suspend_sources();
    if (stopped_) stop_engine_sources();
    bind_engine(0, plan_.graph);
    if (over_) return;
    if (governed_) governed_->watch(loop_, *node_);
    node_->start();
    log_debug("node '{}' runs as process {}", name(), getpid());
    if (query_.gates() > 1) plan();
  }

  void bind_engine(GateId gate, const Graph& graph) {
    if (over_) return;
    node_->bind(gate, graph);
    on_event(Bound{gate});
  }

  void open_gate(GateId gate) override {
    if (gate == 0 && launch_.owner) launch_.owner->on_start(plan_, planner_.catalog());
    node_->open_gate(gate);
  }

  // Running.

  void on_event(const Event& event) {
    lifecycle_.on_event(event);
    leave_if_over();
  }

  void on_notice(const Notice& notice) {
    lifecycle_.on_notice(notice);
    leave_if_over();
  }

  void tell_others(const Notice& notice) override { peers_.broadcast(notice.encode().bytes()); }

  void offer_figures() {
    if (meter_.has_rapl()) loop_.every(EnergyMeter::longest_gap, [this] { meter_.read(); });
    if (launch_.show_progress) {
      loop_.every(progress_interval, [this] {
        if (!lifecycle_.over()) launch_.show_progress(std::array{figures()});
      });
    }
    const TakeSnapshots take = [this](Inquiry inquiry, const auto& done) {
      done({snapshot(inquiry)});
    };
    if (launch_.metrics) serve_metrics(loop_, std::move(launch_.metrics), take);
    if (launch_.watchers) launch_.watchers->serve(loop_, take);
  }

  Json figures() {
    NodeStats stats = node_                 ? node_->stats()
                      : peers_.has_joined() ? stats_before_start(plan_.graph, launch_.node)
                                            : NodeStats();
    if (meter_.has_rapl()) stats.joules = meter_.read();
    if (governed_) governed_->report(stats);
    if (checkpoints_) stats.checkpoints = checkpoints_->stats();
    return node_figures(plan_, launch_.node, stats, over_);
  }

  Json snapshot(Inquiry inquiry) {
    const NodeState state = lifecycle_.outcome().failure      ? NodeState::failed
                            : stopped_ || suspended_ || over_ ? NodeState::stopping
                            : peers_.has_joined()             ? NodeState::running
                                                              : NodeState::joining;
    Json snapshot = snapshot_of(query_, launch_.node, state, figures());
    snapshot.update(inspect(inquiry, plan_, launch_.node, node_ ? &*node_ : nullptr));
    return snapshot;
  }

  // Ending.

  void stop(int signal) {
    lifecycle_.on_signal(signal);
    stop_joining(signal);
  }

  Cancellable attach_owner() {
    return launch_.owner->attach({loop_, [this] { stop(SIGINT); },
                                  [this] { abort(SIGINT, "aborted"); },
                                  [this] { return figures(); }});
  }

  void watch_requests() {
    watch_stop_signals(loop_, std::bind_front(&NodeProcess::stop, this), [this](int signal) {
      if (!launch_.lifeline) abort(signal, "aborted by a second signal");
    });
    if (!launch_.lifeline) return;
    loop_.watch(launch_.lifeline.get(), [this] {
      char signal = 0;
      const bool warned = read(launch_.lifeline.get(), &signal, 1) == 1;
      warned ? stop_joining(signal) : abort(0, "aborted");
      return warned;
    });
  }

  void stop_joining(int signal) {
    loop_.after(patience_with_peers, [this, signal] {
      if (!node_) abort(signal, "stopped while waiting for other nodes");
    });
  }

  void abort(int signal, const char* why) {
    abort_signal_ = signal;
    give_up({Failure::Kind::aborted, fmt::format("node '{}' was {}", name(), why)});
  }

  void stop_sources() override {
    if (!std::exchange(stopped_, true))
      loop_.after(patience_with_peers, [this] { say_what_is_draining(); });
    sampler_.stop();
    if (node_) stop_engine_sources();
  }

  void suspend_sources() {
    if (std::exchange(suspended_, true)) return;
    loop_.after(patience_with_peers, [this] {
      if (!over_) log_warning("stopping; a second signal aborts; waiting for the last checkpoint");
    });
    if (checkpoints_->drains_samples()) sampler_.stop_live_sources();
    if (node_) node_->suspend_sources();
  }

  void stop_engine_sources() {
    lifecycle_.outcome().failure ? node_->stop_sources_after_failure() : node_->stop_sources();
  }

  void say_what_is_draining() {
    if (!node_ || over_) return;
    const auto& failure = lifecycle_.outcome().failure;
    for (const PartStats& part : node_->stats().parts) {
      if (!plan_.plan_node_of(part.part).sink() || part.ended != never) continue;
      return log_warning("{}waiting for sink '{}' to write its last rows",
                         failure ? failure->message + "; " : "stopping; a second signal aborts; ",
                         plan_.graph.parts[part.part].name);
    }
  }

  std::optional<Failure> succeed() override { return node_->succeed(); }

  void give_up(const Failure& failure) {
    on_event(failure);
    leave();
  }

  void leave_if_over() {
    if (!lifecycle_.over() || std::exchange(over_, true)) return;
    peers_.stop_waiting();
    sampler_.stop();
    if (checkpoints_ && lifecycle_.outcome().failure) checkpoints_->cancel();
    if (node_) node_->halt();
    // A neighbour that is only a moment late should hear why, and not wait for this node in vain.
    if (peers_.has_joined()) leave();
    loop_.after(patience_with_peers, [this] { leave(); });
  }

  // Links stay open until the neighbours have heard why, so that none takes it for a loss.
  void leave() {
    if (std::exchange(leaving_, true)) return;
    // A neighbour that misses the end of a drain would take a run that went well for a loss.
    const auto& failure = lifecycle_.outcome().failure;
    peers_.close(!failure || failure->kind == Failure::Kind::row, [this] { loop_.stop(); });
  }

  const LogicalPlan& query_;
  NodeLaunch launch_;
  PhysicalPlan plan_;  // An outline, until the nodes have sampled their sources.
  std::unique_ptr<Transport> transport_;
  NodeOptions options_;
  EnergyMeter meter_;
  ControlLoop loop_;
  std::unique_ptr<GovernedClock> governed_;       // Null without a governor.
  std::unique_ptr<NodeCheckpoints> checkpoints_;  // Null without any.
  Lifecycle lifecycle_;
  Sampler sampler_;
  NodePlanner planner_{query_, launch_.node, sampler_};
  Peers peers_;
  Cancellable waiting_;
  std::optional<Node> node_;

  bool plan_is_due_ = false;
  bool stopped_ = false;
  bool suspended_ = false;
  bool over_ = false;
  bool leaving_ = false;
  int abort_signal_ = 0;
};

}  // namespace

RunResult run_node(const LogicalPlan& plan, const Cluster& cluster, NodeLaunch launch) {
  return NodeProcess(plan, cluster, std::move(launch)).run();
}

}  // namespace swell
