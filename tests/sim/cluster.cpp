#include "tests/sim/cluster.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace swell::sim {

Settings Settings::random(uint64_t seed, size_t nodes) {
  Dice dice(~seed);
  const LinkOptions link{dice.pick({1U, 1U, 2U, 3U, 8U, 20U}), dice.pick({1U, 2U, 3U, 10U}),
                         dice.pick({1U, 2U, 10U}), dice.pick<size_t>({128, 250, 512, 1024})};
  Settings settings{.pipe_bytes = dice.pick<size_t>({40, 512, 4096})};
  // Polling anywhere can hide a missed wake-up, so half of the seeds have none.
  const bool all_asleep = dice.one_in(2);
  for (size_t i = 0; i < nodes; ++i) {
    NodeOptions& node = settings.nodes.emplace_back();
    node.link = link;
    node.stages = dice.one_in(4) ? Stages::one_thread : Stages::threads;
    node.lanes.items = dice.pick<size_t>({1, 2, 5});
    node.lanes.weight = dice.pick<size_t>({1, 600, 1 << 20});
    node.batch_rows = dice.pick({1U, 7U, max_batch_rows, max_batch_rows});
    node.coalesce = !dice.one_in(3);
    node.schedule = dice.one_in(4)   ? Schedule::pipelined
                    : dice.one_in(3) ? Schedule::dynamic
                                     : Schedule::chained;
    node.workers = dice.one_in(2) ? 3 : 1;
    node.wait.latency_budget = std::chrono::milliseconds(dice.pick({0, 2, 20}));
    if (all_asleep) continue;
    node.wait.mode =
        dice.pick({WaitMode::automatic, WaitMode::interrupt, WaitMode::poll, WaitMode::wave});
    node.lanes.mode = dice.pick({QueueMode::blocking, QueueMode::nonblocking, QueueMode::backoff});
  }
  return settings;
}

// Stands in for a node's control thread.
class Cluster::Host final : private Lifecycle::Effects, private Coordinator::Effects {
 public:
  Host(Cluster& cluster, const Graph& graph, NodeId id, const NodeOptions& options,
       const Connect& connect)
      : saving(cluster.settings_.checkpointing),
        node(
            graph, id, options, connect, [this](const Event& event) { on_event(event); },
            saving ? std::optional(CheckpointSetup{*saving->storages[id], saving->manifest})
                   : std::nullopt),
        coordinator(graph.nodes.size(), id == 0, true, *this),
        lifecycle(graph.nodes.size(), std::ranges::max(graph.parts, {}, &Part::gate).gate + 1,
                  *this, saving ? &coordinator : nullptr),
        cluster_(cluster),
        graph_(graph),
        id_(id) {
    bind(0);
  }

  const std::optional<Checkpointing>& saving;
  Node node;
  Coordinator coordinator;
  Lifecycle lifecycle;

 private:
  bool is_alive() const { return !cluster_.settings_.is_dead(id_); }

  void on_event(const Event& event) {
    cluster_.timeline_.in_order(last_sent_[this], [this, event] {
      if (is_alive()) lifecycle.on_event(event);
    });
  }

  void tell_others(const Notice& notice) override {
    for (const auto& host : cluster_.hosts_) {
      Host& other = *host;
      if (&other == this) continue;
      cluster_.timeline_.in_order(last_sent_[&other], [&other, bytes = notice.encode()] {
        if (other.is_alive()) other.lifecycle.on_notice(Notice::decode(bytes.bytes()));
      });
    }
  }
  // A report is the number of the gate that it completes.
  void on_report(const std::string& report) override { bind(std::stoi(report)); }
  void bind(GateId gate) try {
    node.bind(gate, graph_);
    on_event(Bound{gate});
  } catch (const Failed&) {
    on_event(Failure::from_current_exception(""));
  }
  void open_gate(GateId gate) override { node.open_gate(gate); }
  void stop_sources() override { node.stop_sources(); }
  std::optional<Failure> succeed() override { return node.succeed(); }

  void tell_coordinators(const std::string& notice) override {
    tell_others({Notice::Kind::checkpoint, 0, notice});
  }
  void start_rest() override {
    cluster_.timeline_.after(saving->every, [this] {
      if (is_alive()) coordinator.on_rested();
    });
  }
  void suspend_sources() override { node.suspend_sources(); }
  void begin_checkpoint(uint64_t epoch, const std::vector<GateId>& gates, bool suspends) override {
    node.keeper().begin(epoch, gates, suspends);
  }
  void commit_checkpoint(uint64_t epoch, bool is_last, const std::string& report) override {
    node.keeper().commit(epoch, is_last, report);
  }

  void record_checkpoint(uint64_t epoch, std::vector<std::string> reports) override {
    if (saving->sabotage == Sabotage::commit_before_manifest && epoch % 2 == 0)
      return on_event(CheckpointStep{CheckpointStep::Kind::recorded, epoch});
    if (saving->sabotage == Sabotage::stale_share) {
      std::ranges::sort(reports, {}, [](const std::string& report) { return report.size(); });
      const std::string fresh = reports.back();
      if (epoch > 1) reports.back() = last_share_;
      last_share_ = fresh;
    }
    node.keeper().record(epoch, std::move(reports), 0);
  }

  Cluster& cluster_;
  const Graph& graph_;
  NodeId id_;
  std::string last_share_;
  std::map<const Host*, Instant> last_sent_;
};

Cluster::Cluster(const Graph& graph, const Settings& settings, uint64_t seed)
    : settings_(settings),
      timeline_(seed, settings.longest_delay),
      network_(timeline_, settings.pipe_bytes),
      threads_(timeline_, network_, [this](NodeId node) {
        return hosts_[node]->lifecycle.over() || settings_.is_dead(node);
      }) {
  std::map<Link, std::unique_ptr<Connection>> far_ends;
  const Connect connect = [&](const Link& link) {
    if (auto waiting = far_ends.extract(link)) return std::move(waiting.mapped());
    auto ends = network_.connect(settings.nodes[0].link.frame_bytes);
    far_ends[link] = std::move(ends.second);
    return std::move(ends.first);
  };
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    hosts_.push_back(std::make_unique<Host>(*this, graph, id, settings.nodes[id], connect));
    threads_.add(id, hosts_.back()->node);
  }
}

Cluster::~Cluster() = default;

void Cluster::flip_a_queue() {
  Dice& dice = timeline_.dice;
  const auto& lanes = hosts_[dice.between(0, hosts_.size() - 1)]->node.lanes();
  if (lanes.empty()) return;
  lanes[dice.between(0, lanes.size() - 1)]->set_mode(dice.one_in(5) ? QueueMode::nonblocking
                                                                    : QueueMode::blocking);
  threads_.note_change();
}

bool Cluster::settle(size_t max_turns) {
  Dice& dice = timeline_.dice;
  const bool flip_queues = dice.one_in(4);
  for (size_t turn = 0; turn < max_turns; ++turn) {
    if (flip_queues && dice.one_in(100)) flip_a_queue();
    if (!threads_.turn()) return true;
  }
  return false;
}

void Cluster::sample(NodeId node, GateId gate) {
  hosts_[node]->lifecycle.on_event(Sampled{std::to_string(gate)});
}

void Cluster::signal(NodeId node, int signal) { hosts_[node]->lifecycle.on_signal(signal); }

std::optional<std::vector<Outcome>> Cluster::outcomes() const {
  std::vector<Outcome> outcomes;
  for (const auto& host : hosts_) {
    if (!host->lifecycle.over()) return std::nullopt;
    outcomes.push_back(host->lifecycle.outcome());
  }
  return outcomes;
}

Node& Cluster::node(NodeId node) { return hosts_[node]->node; }

}  // namespace swell::sim
