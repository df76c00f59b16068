#include "engine/queue/controller.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace swell {
namespace {

// A share of time or throughput that is below this is taken for noise.
constexpr double noise = 0.05;
// A glance is short enough for one hiccup of the machine to fill much of it.
constexpr double glance_noise = 0.75;
// For threads that only wake now and then.
constexpr double spare_cores = 0.1;

double busy_share(const Load& load, size_t thread) {
  return std::clamp(1 - to_seconds(load.threads[thread].idle) / to_seconds(load.span), 0.0, 1.0);
}

double throughput(const Load& load, size_t queue) {
  return static_cast<double>(load.queues[queue].weight) / to_seconds(load.span);
}

Duration times(uint64_t count, Duration each) { return each * static_cast<int64_t>(count); }

double percent_change(double before, double after) { return 100 * (after - before) / before; }

}  // namespace

Controller::Controller(ThreadGraph graph, const ControllerOptions& options)
    : graph_(std::move(graph)),
      options_(options),
      blocking_throughput_(graph_.queues().size()),
      queues_cool_at_(graph_.queues().size(), Instant::min()),
      threads_cool_at_(graph_.threads(), Instant::min()) {}

// Both ends are idle for longer than blocking would add to their pushes and pops.
bool Controller::absorbs_blocking(const Load& load, size_t queue, double least_idle) const {
  const auto& [producer, consumer] = graph_.queues()[queue];
  const QueueCosts& costs = options_.costs;
  const Traffic& traffic = load.queues[queue];
  const auto absorbs = [&](size_t thread, Duration added) {
    const Duration idle = load.threads[thread].idle;
    return idle > added + load.span * noise && idle > load.span * least_idle;
  };
  return absorbs(consumer, times(traffic.pops, costs.blocking_pop - costs.nonblocking_pop)) &&
         absorbs(producer, times(traffic.pushes, costs.blocking_push - costs.nonblocking_push));
}

// On bounded queues even the slowest thread sleeps, while its neighbour wakes and then wakes it.
// Such sleep is a cost of blocking, and not time to spare.
bool Controller::has_time_to_spare(const Load& load, size_t thread) const {
  const auto& [idle, sleeps] = load.threads[thread];
  return idle > times(sleeps, 2 * options_.costs.wake) + load.span * noise;
}

// At best, spinning wins back the thread's sleeps and its calls to wake the other end.
bool Controller::could_gain(const Load& load, size_t thread, size_t queue) const {
  const Traffic& traffic = load.queues[queue];
  const uint64_t calls = graph_.queues()[queue].producer == thread ? traffic.pushes : traffic.pops;
  const Duration lost = load.threads[thread].idle + times(calls, options_.costs.blocking_push);
  return traffic.weight > 0 && lost > load.span * noise;
}

double Controller::cores_needed(const Load& load, std::optional<size_t> also_spinning) const {
  std::vector<bool> spins(graph_.threads());
  const auto mark = [&](size_t queue) {
    spins[graph_.queues()[queue].producer] = spins[graph_.queues()[queue].consumer] = true;
  };
  std::ranges::for_each(spinning_, mark);
  if (also_spinning) mark(*also_spinning);
  double cores = 0;
  for (size_t i = 0; i < spins.size(); ++i) cores += spins[i] ? 1 : busy_share(load, i);
  return cores;
}

std::optional<std::string> Controller::broken_limit(const Load& load,
                                                    std::optional<size_t> also_spinning) const {
  if (!load.power) return "the power could not be read";
  if (const auto cap = options_.terms.cap_watts; cap && *load.power > *cap) {
    return fmt::format("{:.1f} W is over the cap of {} W", *load.power, *cap);
  }
  if (const double cores = cores_needed(load, also_spinning);
      cores > options_.cores + spare_cores) {
    return fmt::format("busy and spinning threads need {:.1f} cores, of {:.1f}", cores,
                       options_.cores);
  }
  return std::nullopt;
}

Decision Controller::block(size_t queue, std::string reason, Instant now) {
  std::erase(spinning_, queue);
  if (!trial_ || trial_->queue != queue) return {Decision::Kind::rest, queue, std::move(reason)};
  // The queue as well, or the thread at its other end could try it next.
  threads_cool_at_[trial_->thread] = queues_cool_at_[queue] = now + options_.terms.cooldown;
  trial_.reset();
  return {Decision::Kind::roll_back, queue, std::move(reason)};
}

std::vector<Decision> Controller::glance(const Load& load, Instant now) {
  return rest_idle_queues(load, glance_noise, now);
}

std::vector<Decision> Controller::rest_idle_queues(const Load& load, double least_idle,
                                                   Instant now) {
  std::vector<Decision> decisions;
  for (const size_t queue : std::vector(spinning_)) {
    if (!absorbs_blocking(load, queue, least_idle)) continue;
    const auto& [producer, consumer] = graph_.queues()[queue];
    decisions.push_back(block(
        queue,
        fmt::format("its ends are idle for {:.0f}% and {:.0f}% of the time, which covers blocking",
                    100 - 100 * busy_share(load, producer), 100 - 100 * busy_share(load, consumer)),
        now));
  }
  return decisions;
}

std::vector<Decision> Controller::review(const Load& load, Instant now) {
  std::vector<Decision> decisions = rest_idle_queues(load, noise, now);
  const auto limit = any_spins() ? broken_limit(load, {}) : std::nullopt;
  // A limit that breaks during a trial is put down to the trial.
  for (const size_t queue : limit&& trial_ ? std::vector{trial_->queue} : spinning_) {
    if (limit) {
      decisions.push_back(block(queue, *limit, now));
    } else if (throughput(load, queue) < blocking_throughput_[queue] / 2) {
      // An end that is stuck in a write, or busy with another stream, never looks idle.
      decisions.push_back(block(queue, "it carries under half of what it did when blocking", now));
    }
  }
  if (trial_) decisions.push_back(judge_trial(load, now));
  // Otherwise this load is no measure of how things will be without the next trial.
  if (std::ranges::all_of(decisions, &Decision::spins)) {
    if (auto decision = start_trial(load, now)) decisions.push_back(std::move(*decision));
  }
  return decisions;
}

Decision Controller::judge_trial(const Load& load, Instant now) {
  const size_t queue = trial_->queue;
  const double gain = percent_change(blocking_throughput_[queue], throughput(load, queue));
  const double cost = percent_change(trial_->power, *load.power);
  std::string reason = fmt::format("throughput {:+.0f}% for power {:+.0f}%", gain, cost);
  if (gain < 100 * noise || cost > gain * options_.terms.percent_per_percent) {
    return block(queue, std::move(reason), now);
  }
  trial_.reset();
  return {Decision::Kind::keep, queue, std::move(reason)};
}

std::optional<Decision> Controller::start_trial(const Load& load, Instant now) {
  if (load.power.value_or(0) <= 0) return std::nullopt;
  std::vector<double> busy(graph_.threads());
  for (size_t thread = 0; thread < busy.size(); ++thread) busy[thread] = busy_share(load, thread);

  for (auto& [thread, queues] : graph_.bottlenecks(busy)) {
    if (now < threads_cool_at_[thread] || has_time_to_spare(load, thread)) continue;
    // One that has failed goes last, so that it cannot keep the others from their turn.
    std::ranges::stable_sort(queues, {}, [this](size_t queue) { return queues_cool_at_[queue]; });
    for (const size_t queue : queues) {
      if (now < queues_cool_at_[queue] || std::ranges::count(spinning_, queue) > 0 ||
          !could_gain(load, thread, queue) || broken_limit(load, queue)) {
        continue;
      }
      trial_ = {thread, queue, *load.power};
      blocking_throughput_[queue] = throughput(load, queue);
      spinning_.push_back(queue);
      return Decision{
          Decision::Kind::trial, queue,
          fmt::format("its {} is the slowest on its path, busy for {:.0f}% with no time to spare",
                      graph_.queues()[queue].consumer == thread ? "consumer" : "producer",
                      100 * busy[thread])};
    }
  }
  return std::nullopt;
}

}  // namespace swell
