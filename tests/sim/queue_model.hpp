// A model of threads and queues under load, for the real Controller to steer. Every item passes
// through every thread, and costs each its work and the price of its blocking queues.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engine/queue/controller.hpp"

namespace swell::sim {

class QueueModel {
 public:
  QueueModel(size_t threads, const std::vector<QueueEnds>& queues, const ControllerOptions& options)
      : work_us(threads, 1),
        spins(queues.size()),
        queues_(queues),
        options_(options),
        controller_({threads, queues}, options) {}

  static std::vector<QueueEnds> line(size_t threads) {
    std::vector<QueueEnds> queues;
    for (size_t i = 1; i < threads; ++i) queues.push_back({i - 1, i});
    return queues;
  }

  double throughput() const {
    double rate = offered;
    for (size_t i = 0; i < work_us.size(); ++i) rate = std::min(rate, 1 / seconds_an_item(i));
    return rate;
  }

  Load load() const {
    const double items = throughput() * to_seconds(options_.terms.interval);
    const auto count = static_cast<uint64_t>(items);
    Load load{
        options_.terms.interval, {}, std::vector<Traffic>(queues_.size(), {count, count, count})};
    double cores = 0;
    for (size_t i = 0; i < work_us.size(); ++i) {
      const double busy = throughput() * seconds_an_item(i);
      load.threads.push_back(
          {std::chrono::duration_cast<Duration>(load.span * (1 - busy)), sleeps});
      cores += is_spinning(i) ? 1 : busy;
    }
    if (power_readable) load.power = base_watts + cores;
    return load;
  }

  // What is decided in so many intervals, as in "trial 0, keep 0; ; rest 0".
  std::string run(int intervals) {
    std::string told;
    for (int i = 0; i < intervals; ++i) {
      told +=
          (i == 0 ? "" : "; ") + apply(controller_.review(load(), now_ += options_.terms.interval));
    }
    return told;
  }
  std::string glance() { return apply(controller_.glance(load(), now_)); }

  std::vector<double> work_us;
  double offered = 1e12;    // Items a second.
  uint64_t sleeps = 0;      // How often each thread sleeps in an interval.
  double base_watts = 100;  // A core adds one.
  bool power_readable = true;
  std::vector<bool> spins;
  std::string reason;  // The last.

 private:
  double seconds_an_item(size_t thread) const {
    const QueueCosts& costs = options_.costs;
    Duration cost{};
    for (size_t i = 0; i < queues_.size(); ++i) {
      if (queues_[i].producer == thread)
        cost += spins[i] ? costs.nonblocking_push : costs.blocking_push;
      if (queues_[i].consumer == thread)
        cost += spins[i] ? costs.nonblocking_pop : costs.blocking_pop;
    }
    return work_us[thread] / 1e6 + to_seconds(cost);
  }

  bool is_spinning(size_t thread) const {
    for (size_t i = 0; i < queues_.size(); ++i) {
      if (spins[i] && (queues_[i].producer == thread || queues_[i].consumer == thread)) return true;
    }
    return false;
  }

  std::string apply(const std::vector<Decision>& decisions) {
    const std::vector<std::string> kinds{"trial ", "keep ", "roll back ", "rest "};
    std::string told;
    for (const Decision& decision : decisions) {
      spins[decision.queue] = decision.spins();
      reason = decision.reason;
      told += (told.empty() ? "" : ", ") + kinds[static_cast<size_t>(decision.kind)] +
              std::to_string(decision.queue);
    }
    return told;
  }

  std::vector<QueueEnds> queues_;
  ControllerOptions options_;
  Controller controller_;
  Instant now_{};
};

}  // namespace swell::sim
