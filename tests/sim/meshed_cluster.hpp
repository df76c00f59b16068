// Simulated nodes with their real handshakes, control connections and resumption, on a network that
// a test may break.
#pragma once

#include "tests/sim/cluster.hpp"
#include "tests/sim/machine.hpp"

namespace swell::sim {

class MeshedCluster {
 public:
  static constexpr std::chrono::seconds peer_timeout{10};

  MeshedCluster(const Graph& graph, const Settings& settings, uint64_t seed);
  ~MeshedCluster();

  // False if so much simulated time passes first.
  bool run_until(const std::function<bool()>& done, Duration most = std::chrono::hours(1));
  void run_for(Duration time) {
    run_until([] { return false; }, time);
  }

  void poke() { threads_.poke(); }
  void kill(NodeId node) { machines_[node]->end_process(); }
  bool all_have_ended() const;
  const Outcome& outcome(NodeId node) const;
  uint64_t reconnects();

  Timeline timeline;
  Network network;

 private:
  class Host;

  std::vector<Machine*> machines_;
  Threads threads_;
  std::vector<std::unique_ptr<Host>> hosts_;
};

}  // namespace swell::sim
