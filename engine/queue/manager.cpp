#include "engine/queue/manager.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "transport/core/log.hpp"

namespace swell {
namespace {

// A lane that spins with nothing to carry wastes a core, so it is not left for a whole interval.
constexpr Duration glance_interval = std::chrono::milliseconds(20);
// A thread that works for less of an interval than this is far from being a bottleneck.
constexpr int stirs_per_interval = 10;

ThreadGraph graph_of(const std::vector<Runner*>& threads, const std::vector<LaneControl*>& lanes) {
  std::map<const Doorbell*, size_t> owners;
  for (const Runner* thread : threads) owners.emplace(&thread->bell(), owners.size());
  std::vector<QueueEnds> queues;
  queues.reserve(lanes.size());
  for (const LaneControl* lane : lanes) {
    queues.push_back({owners.at(&lane->producer_bell()), owners.at(&lane->consumer_bell())});
  }
  return {threads.size(), std::move(queues)};
}

}  // namespace

Manager::Manager(std::string label, std::vector<Runner*> threads, std::vector<LaneControl*> lanes,
                 const ControllerOptions& options, Doorbell& bell, EnergyMeter meter)
    : label_(std::move(label)),
      threads_(std::move(threads)),
      lanes_(std::move(lanes)),
      interval_(options.terms.interval),
      meter_(std::move(meter)),
      controller_(graph_of(threads_, lanes_), options),
      on_stir_(bell) {
  for (Runner* thread : threads_) {
    thread->alert_every(interval_ / stirs_per_interval, [this] {
      stirred_.store(true);
      on_stir_.notify();
    });
  }
}

Manager::Reading Manager::read(Instant now) const {
  Reading reading{now, {}, {}};
  for (const Runner* thread : threads_) {
    reading.threads.push_back({thread->idle_time(now), thread->bell().sleeps()});
  }
  for (const LaneControl* lane : lanes_) reading.lanes.push_back(lane->traffic());
  return reading;
}

Load Manager::Reading::since(const Reading& earlier) const {
  Load load{at - earlier.at, threads, lanes};
  for (size_t i = 0; i < threads.size(); ++i) {
    load.threads[i].idle -= earlier.threads[i].idle;
    load.threads[i].sleeps -= earlier.threads[i].sleeps;
  }
  for (size_t i = 0; i < lanes.size(); ++i) {
    load.queues[i].pushes -= earlier.lanes[i].pushes;
    load.queues[i].pops -= earlier.lanes[i].pops;
    load.queues[i].weight -= earlier.lanes[i].weight;
  }
  if (energy && earlier.energy) load.power = (*energy - *earlier.energy) / to_seconds(load.span);
  return load;
}

void Manager::start_interval(Reading reading) {
  if (!reading.energy) reading.energy = meter_.read();
  interval_start_ = last_look_ = std::move(reading);
}

Instant Manager::next_look() const {
  const Instant review = interval_start_->at + interval_;
  // The review takes the place of a glance that would leave it only a sliver.
  const bool glance = controller_.any_spins() && last_look_.at + 2 * glance_interval <= review;
  return glance ? last_look_.at + glance_interval : review;
}

bool Manager::step(Instant now) {
  if (!interval_start_) {
    if (!stirred_.exchange(false)) return false;
    start_interval(read(now));
    return true;
  }
  if (now < next_look()) return false;

  Reading reading = read(now);
  if (now < interval_start_->at + interval_) {
    const auto decisions = controller_.glance(reading.since(last_look_), now);
    carry_out(decisions);
    last_look_ = reading;
    if (decisions.empty()) return true;
  } else {
    reading.energy = meter_.read();
    carry_out(controller_.review(reading.since(*interval_start_), now));
  }
  start_interval(std::move(reading));
  if (!stirred_.exchange(false) && !controller_.any_spins()) interval_start_.reset();
  return true;
}

bool Manager::arm(WakeSet& wakes) {
  if (interval_start_) {
    wakes.expect_arrival(next_look());
    return true;
  }
  on_stir_.want();
  return !stirred_.load();
}

void Manager::carry_out(const std::vector<Decision>& decisions) {
  constexpr std::array verbs{"spins on trial", "goes on spinning", "is rolled back to blocking",
                             "goes back to blocking"};
  for (const Decision& decision : decisions) {
    LaneControl& lane = *lanes_[decision.queue];
    lane.set_mode(decision.spins() ? QueueMode::nonblocking : QueueMode::blocking);
    if (decision.kind == Decision::Kind::roll_back) lane.count_rollback();
    log_debug("{}: queue '{}' {}: {}", label_, lane.name(),
              verbs.at(static_cast<size_t>(decision.kind)), decision.reason);
  }
}

}  // namespace swell
