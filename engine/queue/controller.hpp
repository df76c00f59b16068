// Decides which queues spin, after Torquati and others. It reads no clock and touches no queue: its
// decisions are a function of the measurements that it has been given.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/queue/calibration.hpp"
#include "engine/queue/lane.hpp"
#include "engine/queue/thread_graph.hpp"

namespace swell {

struct PowerTerms {
  double percent_per_percent = 1;  // The power that 1% more throughput is worth.
  std::optional<double> cap_watts = {};
  Duration interval = std::chrono::seconds(1);
  Duration cooldown = std::chrono::seconds(10);
};

struct ControllerOptions {
  PowerTerms terms = {};
  QueueCosts costs = {};
  double cores = 1;  // The cores that the node may use.

  // A queue that spins may keep both of its threads running.
  bool can_spin() const { return cores >= 2; }
};

struct ThreadLoad {
  Duration idle{};  // Asleep or spinning, for an item or for room.
  uint64_t sleeps = 0;
};

// What happened over some span of time.
struct Load {
  Duration span{};
  std::vector<ThreadLoad> threads;
  std::vector<Traffic> queues;
  std::optional<double> power = {};  // Watts, or else cores. Absent if it could not be read.
};

struct Decision {
  enum class Kind {
    trial,      // Spin, until the next review.
    keep,       // Go on spinning.
    roll_back,  // Block, since the trial failed.
    rest,       // Block, since spinning is no longer needed or allowed.
  };

  Kind kind;
  size_t queue;
  std::string reason;

  bool spins() const { return kind == Kind::trial || kind == Kind::keep; }
};

// Every queue starts out blocking, and the caller carries out each decision.
class Controller {
 public:
  Controller(ThreadGraph graph, const ControllerOptions& options);

  // Once an interval, with the load since the last review or the last decision.
  std::vector<Decision> review(const Load& load, Instant now);
  // As often as is liked, with the load of any recent span. It only sends a queue back to block,
  // and only if its ends are mostly idle.
  std::vector<Decision> glance(const Load& load, Instant now);

  bool any_spins() const { return !spinning_.empty(); }

 private:
  struct Trial {
    size_t thread;
    size_t queue;
    double power;  // Before it.
  };

  bool absorbs_blocking(const Load& load, size_t queue, double least_idle) const;
  bool has_time_to_spare(const Load& load, size_t thread) const;
  bool could_gain(const Load& load, size_t thread, size_t queue) const;
  double cores_needed(const Load& load, std::optional<size_t> also_spinning) const;
  std::optional<std::string> broken_limit(const Load& load,
                                          std::optional<size_t> also_spinning) const;

  std::vector<Decision> rest_idle_queues(const Load& load, double least_idle, Instant now);
  Decision judge_trial(const Load& load, Instant now);
  std::optional<Decision> start_trial(const Load& load, Instant now);
  Decision block(size_t queue, std::string reason, Instant now);

  ThreadGraph graph_;
  ControllerOptions options_;
  std::vector<double> blocking_throughput_;  // Each queue's throughput before its last trial.
  std::vector<Instant> queues_cool_at_;      // When each queue may next be tried.
  std::vector<Instant> threads_cool_at_;
  std::vector<size_t> spinning_;  // In the order that they began to.
  std::optional<Trial> trial_;
};

}  // namespace swell
