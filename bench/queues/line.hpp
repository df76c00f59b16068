// A line of threads joined by real lanes, which pass small items: a generator, some stages and a
// collector. In a ring the generator and the collector share a thread.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engine/node/stage.hpp"
#include "engine/queue/controller.hpp"
#include "loadgen/generator.hpp"

namespace swell::bench {

struct LineOptions {
  size_t stages = 0;
  bool ring = false;
  uint64_t cycles = 0;                 // The cycles that each thread spends on an item.
  std::vector<RateStep> steps = {};    // Every step must have a length.
  std::optional<QueueMode> mode = {};  // Without a mode, the queues are adaptive.
  ControllerOptions controller = {};
};

// Running totals.
struct Tally {
  Instant at;
  double cpu_s;
  uint64_t items;
  uint64_t latency_ns;  // Summed over the items.
};

// It runs from when it is made.
class Line {
 public:
  explicit Line(const LineOptions& options);
  ~Line();

  Tally tally() const;

 private:
  template <class SomeAgent, class... Arguments>
  void add(Stage& stage, Arguments&&... arguments);

  Report report_;
  Counter items_;
  Counter latency_ns_;
  std::deque<Stage> threads_;
  std::deque<Lane<Instant>> lanes_;
  std::vector<std::unique_ptr<Agent>> agents_;
};

}  // namespace swell::bench
