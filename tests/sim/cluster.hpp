// Runs the real nodes, agents and lifecycles of a graph on one thread. A seed decides which of
// their threads goes next, and a thread that sleeps stays asleep until it is really woken.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/node/lifecycle.hpp"
#include "engine/node/node.hpp"
#include "tests/sim/network.hpp"

namespace swell::sim {

struct Settings {
  std::vector<NodeOptions> nodes;
  size_t pipe_bytes = 4096;
  Duration longest_delay = Timeline::usual_longest_delay;

  // Small buffers, down to one of each, in every wait, queue and stage mode.
  static Settings random(uint64_t seed, size_t nodes);
};

class Cluster {
 public:
  Cluster(const Graph& graph, const Settings& settings, uint64_t seed);
  ~Cluster();

  // Runs until nothing more can happen, or for that many turns.
  void settle(size_t max_turns = SIZE_MAX);
  // Has every thread look again, for input that was offered from outside.
  void poke();
  // A stalled thread gets no turns, as if it were stuck in a system call.
  void stall(NodeId node, const std::string& thread, bool stalled);
  void signal(NodeId node, int signal);

  // Nothing unless every node has left.
  std::optional<std::vector<Outcome>> outcomes() const;
  Node& node(NodeId node);

 private:
  class Host;

  struct Thread {
    Runner* runner;
    NodeId node;
    bool must_arm = false;  // Other threads get turns between a fruitless step and arming.
    Wait wait = {};
    uint64_t idle_since = 0;  // The last change before its last fruitless step.
    int fruitless_steps = 0;
    bool stalled = false;
  };

  // When it will next run, if nothing else happens.
  Instant due(const Thread& thread) const;
  void take_turn(Thread& thread);
  void flip_a_queue();

  Timeline timeline_;
  Network network_;
  std::vector<std::unique_ptr<Host>> hosts_;
  std::vector<Thread> threads_;
  uint64_t changes_ = 1;
};

}  // namespace swell::sim
