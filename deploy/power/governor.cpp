#include "deploy/power/governor.hpp"

#include <algorithm>
#include <cmath>

namespace swell {
namespace {

// A thread this busy may have a backlog, which hides how much work is coming.
constexpr double backlogged_share = 0.97;
// A slower clock must leave this much of the budget, so that noise does not move the clock to and
// fro.
constexpr double spare_budget = 0.1;

// In a queue with random arrivals, a row waits as long as a busy spell lasts: the time to serve
// one, over the share of the time that is idle. A thread's sleeps count its spells.
double latency_at(const Work& work, double ghz) {
  double cpu_seconds = 0;
  double latency = 0;
  for (const ThreadWork& thread : work.threads) {
    const double slower = slowdown(thread.stalled.value(), work.ghz, ghz);
    const double busy = thread.cpu_seconds / work.seconds;
    if (std::max(busy, busy * slower) >= backlogged_share) return INFINITY;
    const double spell = thread.cpu_seconds / std::max(thread.sleeps, 1.0);
    latency += spell * slower * (1 - busy) / (1 - busy * slower);
    cpu_seconds += thread.cpu_seconds * slower;
  }
  return cpu_seconds / work.cores < backlogged_share * work.seconds ? latency : INFINITY;
}

}  // namespace

double Governor::choose(const Work& measured) const {
  const Work work = measured.assuming(0);  // Then a slower clock costs the most.
  std::vector<double> fit;
  for (const double ghz : clocks) {
    const double allowed = budget_seconds * (ghz < 0.99 * work.ghz ? 1 - spare_budget : 1);
    const bool must_keep_up = is_live || goal == GovernorGoal::keep_up;
    if (!must_keep_up || latency_at(work, ghz) <= allowed) fit.push_back(ghz);
  }
  if (fit.empty()) return clocks.back();
  if (goal == GovernorGoal::keep_up) return fit.front();
  return std::ranges::min(fit, {}, [&](double ghz) {
    return predict(work, ghz, profile).cost(goal == GovernorGoal::edp ? 1 : 2).value_or(-ghz);
  });
}

}  // namespace swell
