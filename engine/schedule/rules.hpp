// How a worker picks its next kernel: the three rules of DANBI. They read only how full the queues
// are, so a simulation can run them too.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/schedule/kernel.hpp"

namespace swell {

// With no rule on, a worker that is stopped goes to a kernel at random.
struct Rules {
  // Go from an empty input to its producer, and from a full output to its consumer.
  bool queue_events = true;
  bool speculation = true;  // The same moves, by chance, before a queue is empty or full.
  bool random = true;       // Go to any kernel, by a chance that grows with waiting for tickets.
};

// Where a kernel lies in its graph.
struct Wiring {
  struct Edge {
    const LaneControl* queue;
    std::optional<KernelId> other;  // None if that end is outside the pool.
  };

  std::vector<Edge> inputs;
  std::vector<Edge> outputs;
};

// One worker's.
class Navigator {
 public:
  Navigator(const Rules& rules, const std::vector<Wiring>& graph, uint64_t seed)
      : rules_(rules), graph_(graph), dice_(seed << 32) {}

  KernelId next(KernelId tried, const Attempt& attempt);

 private:
  KernelId after_running(KernelId kernel);
  KernelId anywhere();
  bool chance(double probability);

  Rules rules_;
  const std::vector<Wiring>& graph_;
  uint64_t dice_;
  uint64_t waits_ = 0;  // Since the last activation.
};

}  // namespace swell
