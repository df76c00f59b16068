#include "tests/sim/meshed_cluster.hpp"

#include "deploy/launch/connections.hpp"
#include "transport/core/log.hpp"
#include "transport/mesh/mesh.hpp"

namespace swell::sim {

// Stands in for a node's process.
class MeshedCluster::Host final : private Lifecycle::Effects {
 public:
  Host(MeshedCluster& cluster, const Graph& graph, const Membership& membership,
       const NodeOptions& options)
      : machine(cluster.timeline, cluster.network, cluster.machines_, membership.self),
        lifecycle(graph.nodes.size(), 1, *this),
        cluster_(cluster),
        graph_(graph),
        id_(membership.self),
        options_(options),
        mesh_(machine, machine.sockets(), membership, connections_of(graph, id_),
              {.link =
                   [this](const ConnectionId& channel, const Socket& socket) {
                     links_[{channel.stream, channel.from, channel.to}] =
                         mesh_.keep(channel, socket, options_.link.frame_bytes);
                   },
               .progressed = [this] { start_if_joined(); },
               .renewed =
                   [this] {
                     if (node) node->ring_all();
                   },
               .received =
                   [this](Bytes message) {
                     lifecycle.on_notice(Notice::decode(message));
                     leave_if_over();
                   },
               .refused =
                   [this](const std::string& why) { on_event(Failure{Failure::Kind::query, why}); },
               .lost =
                   [this](const std::string& why) {
                     on_event(Failure{Failure::Kind::lost_peer, why});
                   }}) {}

  Machine machine;
  Lifecycle lifecycle;
  std::optional<Node> node;

 private:
  void start_if_joined() {
    if (node || !mesh_.complete()) return;
    node.emplace(
        graph_, id_, options_, [this](const Link& link) { return std::move(links_.at(link)); },
        [this](const Event& event) { machine.after({}, [this, event] { on_event(event); }); });
    cluster_.threads_.add(id_, *node);
    node->bind(0, graph_);
    on_event(Bound{0});
  }

  void on_event(const Event& event) {
    lifecycle.on_event(event);
    leave_if_over();
  }

  void leave_if_over() {
    if (!lifecycle.over() || std::exchange(leaving_, true)) return;
    mesh_.close(!lifecycle.outcome().failure, [this] { machine.end_process(); });
  }

  void tell_others(const Notice& notice) override { mesh_.broadcast(notice.encode().bytes()); }
  void on_report(const std::string& /*report*/) override {}
  void open_gate(GateId gate) override { node->open_gate(gate); }
  void stop_sources() override { node->stop_sources(); }
  std::optional<Failure> succeed() override { return node->succeed(); }

  MeshedCluster& cluster_;
  const Graph& graph_;
  NodeId id_;
  NodeOptions options_;
  std::map<Link, std::unique_ptr<Connection>> links_;
  Mesh mesh_;
  bool leaving_ = false;
};

MeshedCluster::MeshedCluster(const Graph& graph, const Settings& settings, uint64_t seed)
    : timeline(seed, settings.longest_delay),
      network(timeline, settings.pipe_bytes),
      threads_(timeline, network, [this](NodeId node) {
        return hosts_[node]->lifecycle.over() || machines_[node]->has_ended();
      }) {
  set_log_level(LogLevel::error);
  Membership membership{.secret = "secret", .peer_timeout = peer_timeout};
  for (const std::string& name : graph.nodes)
    membership.nodes.push_back({name, {"host", static_cast<uint16_t>(membership.nodes.size())}});
  for (; membership.self < graph.nodes.size(); ++membership.self) {
    hosts_.push_back(
        std::make_unique<Host>(*this, graph, membership, settings.nodes[membership.self]));
    machines_.push_back(&hosts_.back()->machine);
  }
}

MeshedCluster::~MeshedCluster() = default;

bool MeshedCluster::run_until(const std::function<bool()>& done, Duration most) {
  const Instant end = timeline.now() + most;
  timeline.after(most, [] {});
  while (!done() && timeline.now() < end) threads_.turn();
  return done();
}

bool MeshedCluster::all_have_ended() const {
  return std::ranges::all_of(machines_, &Machine::has_ended);
}

const Outcome& MeshedCluster::outcome(NodeId node) const {
  return hosts_[node]->lifecycle.outcome();
}

uint64_t MeshedCluster::reconnects() {
  uint64_t total = 0;
  for (const auto& host : hosts_) {
    for (const LinkStats& link : host->node->stats().links) total += link.reconnects;
  }
  return total;
}

}  // namespace swell::sim
