#include "deploy/launch/governed_clock.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "deploy/machine/cores.hpp"
#include "deploy/power/calibration.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// A node that works less than this in an interval is idle.
constexpr Duration noticed_work = std::chrono::milliseconds(2);

bool may_use_every_core() {
  cpu_set_t own;
  return sched_getaffinity(0, sizeof own, &own) != 0 ||
         CPU_COUNT(&own) >= sysconf(_SC_NPROCESSORS_ONLN);
}

double cpu_seconds_of(const std::vector<ThreadStats>& threads) {
  Duration sum{};
  for (const ThreadStats& thread : threads) sum += thread.cpu;
  return to_seconds(sum);
}

Governor governor_for(const LogicalPlan& plan, NodeId node, const std::vector<double>& allowed) {
  const auto& [goal, profile_file] = plan.runtime.governors[node];
  Governor governor{goal, allowed, to_seconds(plan.runtime.options[node].wait.latency_budget),
                    plan.live};
  if (goal == GovernorGoal::keep_up && profile_file.empty()) return governor;
  governor.profile = profile_file.empty() ? saved_profile() : read_profile(profile_file);
  if (!governor.profile)
    throw std::runtime_error(
        "it needs a processor profile; run `swell info --calibrate`, or set power.profile");
  governor.clocks.clear();
  for (const OperatingPoint& point : governor.profile->clocks) {
    if (point.ghz >= 0.997 * allowed.front() && point.ghz <= 1.003 * allowed.back())
      governor.clocks.push_back(point.ghz);
  }
  if (governor.clocks.empty())
    throw std::runtime_error(
        fmt::format("the profile has no clock from {:g} to {:g} GHz, which these cores allow",
                    allowed.front(), allowed.back()));
  if (goal == GovernorGoal::keep_up) return governor;
  if (!CycleEvents::of_machine().stalls)
    throw std::runtime_error(
        "it needs a count of stalled cycles, which this machine lacks; see `swell info`, or use "
        "keep_up");
  if (!governor.profile->core_watts && !EnergyMeter().has_rapl())
    throw std::runtime_error("it needs RAPL, or `core_watts` in the profile");
  return governor;
}

}  // namespace

std::unique_ptr<GovernedClock> GovernedClock::of(const LogicalPlan& plan, const Cluster& cluster,
                                                 NodeId node) try {
  if (plan.runtime.governors[node].goal == GovernorGoal::none) return nullptr;
  const bool is_one_run = cluster.cores.empty();  // The nodes of `swell run` have one affinity.
  if (cluster.nodes_on_host_of(node) > 1 && (is_one_run || may_use_every_core()))
    throw std::runtime_error(
        "it shares its cores with other nodes; run each with `swell node` on cores of its own, as "
        "with taskset");
  return std::make_unique<GovernedClock>(plan, node);
} catch (const std::runtime_error& error) {
  throw UsageError(fmt::format("power.governor cannot work on node '{}': {}", plan.node_names[node],
                               error.what()));
}

GovernedClock::GovernedClock(const LogicalPlan& plan, NodeId node)
    : label_(fmt::format("node '{}'", plan.node_names[node])),
      interval_(plan.runtime.options[node].controller.terms.interval),
      governor_(governor_for(plan, node, held_.clocks())) {}

void GovernedClock::watch(ControlLoop& loop, Node& node) {
  loop_ = &loop;
  node_ = &node;
  for (Runner* runner : node.runners()) {
    runner->alert_every(noticed_work, [this] {
      if (is_dormant_.exchange(false)) loop_->post([this] { start_interval(); });
    });
  }
  set(governor_.clocks.back());
  start_interval();
}

void GovernedClock::report(NodeStats& stats) const {
  stats.governed_ghz = ghz_;
  if (const double cpu_seconds = cpu_seconds_of(stats.threads); ghz_ && cpu_seconds > 0)
    stats.mean_governed_ghz = (gigacycles_ + *ghz_ * (cpu_seconds - cpu_seconds_)) / cpu_seconds;
}

GovernedClock::Reading GovernedClock::read() {
  return {Clock::now(), node_->thread_stats(), meter_.has_rapl() ? meter_.read() : std::nullopt};
}

void GovernedClock::start_interval() {
  last_ = read();
  loop_->after(interval_, [this] { end_interval(); });
}

void GovernedClock::end_interval() {
  const Reading now = read();
  const Work work = work_since(last_, now);
  const double cpu_seconds = cpu_seconds_of(now.threads);
  gigacycles_ += work.ghz * (cpu_seconds - std::exchange(cpu_seconds_, cpu_seconds));
  set(governor_.choose(work));
  const bool is_idle = std::ranges::all_of(work.threads, [](const ThreadWork& thread) {
    return thread.cpu_seconds < to_seconds(noticed_work) / 10;
  });
  is_idle ? is_dormant_.store(true) : start_interval();
}

Work GovernedClock::work_since(const Reading& before, const Reading& now) const {
  Work work{
      to_seconds(now.at - before.at), ghz_.value_or(governor_.clocks.back()), {}, usable_cores()};
  if (before.joules && now.joules) work.joules = *now.joules - *before.joules;
  for (size_t i = 0; i < now.threads.size(); ++i) {
    const ThreadStats& from = before.threads[i];
    const ThreadStats& to = now.threads[i];
    ThreadWork& own = work.threads.emplace_back(ThreadWork{
        to_seconds(to.cpu - from.cpu), {}, static_cast<double>(to.sleeps - from.sleeps)});
    // Counts that take turns are estimates, and may even fall.
    const auto rise = [](auto earlier, auto later) {
      return static_cast<double>(later.value_or(0)) - static_cast<double>(earlier.value_or(0));
    };
    if (const double cycles = rise(from.cycles.all, to.cycles.all); cycles > 0 && to.cycles.stalled)
      own.stalled = std::clamp(rise(from.cycles.stalled, to.cycles.stalled) / cycles, 0.0, 1.0);
  }
  return work;
}

// A clock that cannot be set is no reason to lose a query's rows.
void GovernedClock::set(double ghz) try {
  if (ghz == ghz_) return;
  held_.set(ghz);
  ghz_ = ghz;
  log_debug("{}: the governor sets {:g} GHz", label_, ghz);
} catch (const std::system_error& error) {
  log_warning("{}: the governor: {}", label_, error.what());
}

}  // namespace swell
