// Gives the runners of simulated nodes their turns. A seed decides which goes next, and one that
// sleeps stays asleep until it is really woken.
#pragma once

#include "engine/node/node.hpp"
#include "tests/sim/network.hpp"

namespace swell::sim {

class Threads {
 public:
  // The threads of a node that is `over` get no more turns.
  Threads(Timeline& timeline, const Network& network, std::function<bool(NodeId)> over)
      : timeline_(timeline), network_(network), over_(std::move(over)) {}

  void add(NodeId id, Node& node);

  // Runs one thread, or else moves the clock on to when something is due. False if nothing ever is.
  bool turn();
  // Something has changed that a thread that polls would see.
  void note_change() { ++changes_; }

  // Has every thread look again, for input that was offered from outside.
  void poke();
  void stall(NodeId node, const std::string& name, bool stalled);

 private:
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

  Timeline& timeline_;
  const Network& network_;
  std::function<bool(NodeId)> over_;
  std::vector<Thread> threads_;
  uint64_t changes_ = 1;
};

}  // namespace swell::sim
