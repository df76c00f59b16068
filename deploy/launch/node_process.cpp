#include "deploy/launch/node_process.hpp"

#include <optional>
#include <utility>

#include <fmt/format.h>

#include "deploy/launch/connections.hpp"
#include "deploy/launch/link_opener.hpp"
#include "deploy/launch/resolved_options.hpp"
#include "deploy/launch/signals.hpp"
#include "deploy/monitor/endpoint.hpp"
#include "deploy/monitor/stats.hpp"
#include "deploy/monitor/survey.hpp"
#include "engine/queue/power.hpp"
#include "transport/catalog/transports.hpp"
#include "transport/core/interface.hpp"
#include "transport/core/log.hpp"
#include "transport/mesh/mesh.hpp"

namespace swell {
namespace {

// How long a node waits for missing neighbours once it has no need of them, and how long it waits
// for anything before it says so.
constexpr Duration patience = std::chrono::seconds(2);

// On the address that the node listens at, and no other.
std::unique_ptr<Transport> transport_for(const Plan& plan, const NodeLaunch& launch) {
  TransportOptions options = plan.transport;
  if (launch.listener) options.host = SocketAddress::of(launch.listener.get()).host();
  if (!launch.link_host.empty()) options.host = launch.link_host;
  // A part may have a file, a way to be stopped and a thread. A local run's nodes inherit some.
  const auto parts = std::ranges::count(plan.graph.parts, launch.node, &Part::node);
  options.descriptors_needed =
      spare_descriptors + plan.graph.nodes.size() + connections_of(plan.graph, launch.node).size() +
      3 * static_cast<size_t>(parts) + plan.options[launch.node].workers.value_or(0);
  return make_transport(options);
}

class NodeProcess final : private Lifecycle::Effects {
 public:
  NodeProcess(const Plan& plan, const Cluster& cluster, NodeLaunch launch)
      : plan_(plan),
        cluster_(cluster),
        launch_(std::move(launch)),
        transport_(transport_for(plan, launch_)),
        options_(resolve_options(plan, cluster, launch_.node, *transport_, launch_.speaks)),
        lifecycle_(plan.graph, launch_.node, *this),
        links_(loop_, plan.graph, launch_.node, *transport_,
               {[this] { start_if_joined(); },
                [this](const Failure& failure) { on_event(failure); }}) {}

  RunResult run() {
    watch_requests();
    if (meter_.has_rapl()) loop_.every(EnergyMeter::longest_gap, [this] { meter_.read(); });
    if (launch_.show_progress) {
      loop_.every(progress_interval, [this] {
        if (!lifecycle_.over()) launch_.show_progress(std::array{figures()});
      });
    }
    if (launch_.metrics) {
      serve_metrics(loop_, std::move(launch_.metrics),
                    [this](const auto& done) { done({snapshot()}); });
    }
    if (launch_.listener) join_peers();
    start_if_joined();
    loop_.run();
    Outcome outcome = lifecycle_.outcome();
    if (abort_signal_ != 0) outcome.signal = abort_signal_;
    return {outcome, {figures()}};
  }

 private:
  const std::string& name_of(NodeId node) const { return plan_.graph.nodes[node]; }

  Json figures() {
    NodeStats stats = node_ ? node_->stats() : NodeStats();
    if (meter_.has_rapl()) stats.joules = meter_.read();
    return node_figures(plan_, launch_.node, stats, over_);
  }

  Json snapshot() {
    const NodeState state = lifecycle_.outcome().failure ? NodeState::failed
                            : stopped_ || over_          ? NodeState::stopping
                            : node_                      ? NodeState::running
                                                         : NodeState::joining;
    return snapshot_of(plan_, launch_.node, state, figures());
  }

  void watch_requests() {
    const auto stop = [this](int signal) {
      lifecycle_.on_signal(signal);
      stop_joining(signal);
    };
    watch_stop_signals(loop_, stop, [this](int signal) {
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
    loop_.after(patience, [this, signal] {
      if (!node_) abort(signal, "stopped while waiting for other nodes");
    });
  }

  void abort(int signal, const char* why) {
    abort_signal_ = signal;
    give_up(Failure{Failure::Kind::aborted,
                    fmt::format("node '{}' was {}", name_of(launch_.node), why)});
  }

  void join_peers() {
    mesh_.emplace(
        loop_,
        make_socket_provider(loop_, std::move(launch_.listener),
                             cluster_.peer_timeout / beats_per_timeout),
        Membership{cluster_.nodes, launch_.node, cluster_.secret, digest_of(plan_.text),
                   cluster_.tls, cluster_.peer_timeout},
        connections_of(plan_.graph, launch_.node),
        Mesh::Handlers{
            .link = [this](const ConnectionId& channel,
                           const Socket& socket) { open_link(channel, socket); },
            .progressed = [this] { start_if_joined(); },
            .renewed =
                [this] {
                  if (node_) node_->ring_all();
                },
            .received = [this](Bytes message) { on_notice(Notice::decode(message)); },
            .refused = [this](const std::string& why) { give_up({Failure::Kind::query, why}); },
            .lost =
                [this](const std::string& why) {
                  on_event(Failure{Failure::Kind::lost_peer, why});
                },
            .visited =
                [this](Socket visitor) { answer_survey(loop_, std::move(visitor), snapshot()); }});
    loop_.after(patience, [this] {
      if (!node_ && !over_) log_info("waiting for {}", describe_missing());
    });
    loop_.after(cluster_.connect_timeout, [this] {
      if (node_ || over_) return;
      give_up(Failure{Failure::Kind::lost_peer,
                      fmt::format("gave up on {} after the connect_timeout of {}s",
                                  describe_missing(), to_seconds(cluster_.connect_timeout))});
    });
  }

  void open_link(const ConnectionId& channel, const Socket& socket) {
    if (over_ || node_) return;
    const bool chooses = plan_.transport.name == "auto";
    const auto adapt = [this, channel, socket, chooses](std::unique_ptr<Connection> opened) {
      const bool is_tcp =
          plan_.transport.name == "tcp" || (chooses && !(opened && opened->shares_memory()));
      if (!is_tcp || (over_ && opened)) return opened;
      return mesh_->keep(channel, socket, plan_.transport.link.frame_bytes);
    };
    links_.open({channel.stream, channel.from, channel.to}, socket, adapt, chooses);
  }

  bool has_joined() const { return !mesh_ || mesh_->complete(); }

  void start_if_joined() {
    if (!has_joined()) return;
    if (over_) return leave();
    if (!node_ && !links_.pending()) start();
  }

  std::string describe_missing() const {
    if (!has_joined()) return mesh_->describe_missing();
    return fmt::format("{} (it does not connect over {})", plan_.graph.label_of(*links_.pending()),
                       plan_.transport.name);
  }

  void start() {
    const auto connect = [this](const Link& link) { return links_.take(link); };
    const auto report = [this](Event event) {
      loop_.post([this, event = std::move(event)] { on_event(event); });
    };
    try {
      node_.emplace(plan_.graph, launch_.node, options_, connect, report);
      if (stopped_) pass_on_stop();
      node_->start();
      log_debug("node '{}' runs as process {}", name_of(launch_.node), getpid());
    } catch (const std::exception&) {
      on_event(Failure::from_current_exception(fmt::format("node '{}'", name_of(launch_.node))));
    }
  }

  void on_event(const Event& event) {
    lifecycle_.on_event(event);
    leave_if_over();
  }

  void on_notice(const Notice& notice) {
    lifecycle_.on_notice(notice);
    leave_if_over();
  }

  void leave_if_over() {
    if (!lifecycle_.over() || std::exchange(over_, true)) return;
    if (node_) node_->halt();
    // A neighbour that is only a moment late should hear why, and not wait for us in vain.
    if (has_joined()) leave();
    loop_.after(patience, [this] { leave(); });
  }

  // Links stay open until the neighbours have heard why we leave, so none takes it for a loss.
  void leave() {
    if (std::exchange(leaving_, true)) return;
    if (!mesh_) return loop_.post([this] { loop_.stop(); });
    // A neighbour that misses the end of a drain would take a run that went well for a loss.
    const auto& failure = lifecycle_.outcome().failure;
    mesh_->close(!failure || failure->kind == Failure::Kind::row, [this] { loop_.stop(); });
  }

  void give_up(const Failure& failure) {
    on_event(failure);
    leave();
  }

  void say_what_is_draining() {
    if (!node_ || over_) return;
    const auto& failure = lifecycle_.outcome().failure;
    for (const PartStats& part : node_->stats().parts) {
      if (!plan_.facts[part.part].is_sink || part.ended != never) continue;
      return log_warning("{}waiting for sink '{}' to write its last rows",
                         failure ? failure->message + "; " : "stopping; a second signal aborts; ",
                         plan_.graph.parts[part.part].name);
    }
  }

  void tell_others(const Notice& notice) override {
    if (mesh_) mesh_->broadcast(notice.encode().bytes());
  }

  void open_gate(GateId gate) override {
    if (node_) node_->open_gate(gate);
  }

  void stop_sources() override {
    if (!std::exchange(stopped_, true)) loop_.after(patience, [this] { say_what_is_draining(); });
    if (node_) pass_on_stop();
  }

  void pass_on_stop() {
    lifecycle_.outcome().failure ? node_->stop_sources_after_failure() : node_->stop_sources();
  }

  std::optional<Failure> commit() override { return node_->commit(); }

  const Plan& plan_;
  const Cluster& cluster_;
  NodeLaunch launch_;
  std::unique_ptr<Transport> transport_;
  NodeOptions options_;
  EnergyMeter meter_;
  ControlLoop loop_;
  Lifecycle lifecycle_;
  LinkOpener links_;
  std::optional<Mesh> mesh_;
  std::optional<Node> node_;
  bool stopped_ = false;
  bool over_ = false;
  bool leaving_ = false;
  int abort_signal_ = 0;
};

}  // namespace

RunResult run_node(const Plan& plan, const Cluster& cluster, NodeLaunch launch) {
  return NodeProcess(plan, cluster, std::move(launch)).run();
}

}  // namespace swell
