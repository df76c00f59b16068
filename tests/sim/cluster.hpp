// Runs the real nodes, agents and lifecycles of a graph on one thread, over a network that never
// fails, until nothing more can happen.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/control/lifecycle.hpp"
#include "engine/node/node.hpp"
#include "tests/sim/threads.hpp"

namespace swell::sim {

// Ways to break the protocol, which a test of checkpoints must notice.
enum class Sabotage { none, commit_before_manifest, stale_share, skip_syncs };

struct Checkpointing {
  std::vector<Storage*> storages;  // For each node.
  Manifest manifest;
  Duration every;
  Sabotage sabotage = Sabotage::none;
};

struct Settings {
  std::vector<NodeOptions> nodes;
  size_t pipe_bytes = 4096;
  Duration longest_delay = Timeline::usual_longest_delay;

  std::optional<Checkpointing> checkpointing = {};
  // The threads of such a node get no turn, and it neither hears nor tells.
  std::function<bool(NodeId)> is_dead = [](NodeId) { return false; };

  // Small buffers, down to one of each, in every wait, queue and stage mode.
  static Settings random(uint64_t seed, size_t nodes);
};

class Cluster {
 public:
  Cluster(const Graph& graph, const Settings& settings, uint64_t seed);
  ~Cluster();

  // Runs until nothing more can happen, or for that many turns.
  // True in the first case.
  bool settle(size_t max_turns = SIZE_MAX);
  // Has every thread look again, for input that was offered from outside.
  void poke() { threads_.poke(); }
  // A stalled thread gets no turns, as if it were stuck in a system call.
  void stall(NodeId node, const std::string& thread, bool stalled) {
    threads_.stall(node, thread, stalled);
  }
  // The source behind a gate of its own has found its columns.
  void sample(NodeId node, GateId gate);
  void signal(NodeId node, int signal);

  // Nothing unless every node has left.
  std::optional<std::vector<Outcome>> outcomes() const;
  Node& node(NodeId node);

 private:
  class Host;

  void flip_a_queue();

  Settings settings_;
  Timeline timeline_;
  Network network_;
  std::vector<std::unique_ptr<Host>> hosts_;
  Threads threads_;
};

}  // namespace swell::sim
