#include "bench/scheduling/simulation.hpp"

#include <cmath>
#include <deque>
#include <map>
#include <stdexcept>

#include "data/scramble.hpp"
#include "engine/queue/ring.hpp"
#include "engine/schedule/pool.hpp"
#include "engine/schedule/tickets.hpp"

namespace swell::bench {
namespace {

constexpr size_t ring_items = 128;

class StandIn;

struct Core {
  Agent* worker = nullptr;
  double spent_us = 0;  // By the step that is being taken.
  StandIn* running = nullptr;
  uint64_t ticket = 0;
  const StandIn* last = nullptr;
};

class StandIn final : public Kernel {
 public:
  StandIn(const Scenario& scenario, KernelId id, std::vector<Core>& cores)
      : scenario_(scenario),
        id_(id),
        cores_(cores),
        tickets_(scenario.kernels[id].parallel ? tickets_for(cores.size()) : 1) {}

  Attempt activate(WorkerId worker, Instant /*now*/) override {
    Core& core = cores_[worker];
    core.spent_us += attempt_us;
    if (const Attempt attempt = prospect(); attempt.event != Attempt::Event::ran) return attempt;
    for (Ring* input : inputs) input->pop(1);
    for (Ring* output : outputs) output->reserve(1);
    core.running = this;
    core.ticket = tickets_.issue();
    const double work = -scenario_.kernels[id_].mean_us *
                        std::log1p(-uniform(scramble(scenario_.seed) + id_, core.ticket));
    work_us += work;
    core.spent_us += work / scenario_.speeds[worker];
    if (std::exchange(core.last, this) != this) core.spent_us += switch_us;
    return {Attempt::Event::ran};
  }

  bool arm(WakeSet& /*wakes*/) override { return !can_run(); }

  bool can_run() const { return prospect().event == Attempt::Event::ran; }
  bool has_ended() const { return tickets_.issued() == scenario_.items; }

  void complete(uint64_t ticket) {
    for (tickets_.mark_done(ticket); tickets_.can_serve(); tickets_.serve()) {
      for (Ring* output : outputs) output->commit(1, 1);
    }
  }

  std::vector<Ring*> inputs;
  std::vector<Ring*> outputs;
  double work_us = 0;

 private:
  Attempt prospect() const {
    using Event = Attempt::Event;
    if (has_ended()) return {Event::taken};
    if (!tickets_.any_free())
      return {scenario_.kernels[id_].parallel ? Event::waiting : Event::taken};
    for (const Ring* input : inputs) {
      if (input->items() == 0) return {Event::empty, input};
    }
    for (const Ring* output : outputs) {
      if (output->room() == 0) return {Event::full, output};
    }
    return {Event::ran};
  }

  const Scenario& scenario_;
  KernelId id_;
  std::vector<Core>& cores_;
  Tickets<char> tickets_;
};

}  // namespace

double uniform(uint64_t seed, uint64_t index) {
  return static_cast<double>(scramble(scramble(seed) + index) >> 11) * 0x1p-53;
}

double simulate(const Scenario& scenario, const Rules& rules) {
  Pool pool(rules);
  std::vector<Core> cores(scenario.speeds.size());
  std::deque<Doorbell> bells;
  for (Core& core : cores) core.worker = &pool.add_worker(bells.emplace_back());
  std::deque<Ring> rings;
  std::deque<StandIn> kernels;
  for (KernelId id = 0; id < scenario.kernels.size(); ++id) {
    pool.add(kernels.emplace_back(scenario, id, cores));
    for (const KernelId feeder : scenario.kernels[id].feeders) {
      Ring& ring = rings.emplace_back("", ring_items, QueueMode::blocking, pool.bell());
      kernels[feeder].outputs.push_back(&ring);
      kernels[id].inputs.push_back(&ring);
      pool.connect(ring, feeder, id);
    }
  }

  std::multimap<double, Core*> due;
  std::vector<Core*> asleep;
  for (Core& core : cores) due.emplace(0, &core);
  double now_us = 0;
  while (!due.empty()) {
    const auto next = due.extract(due.begin());
    now_us = next.key();
    Core& core = *next.mapped();
    if (core.running) std::exchange(core.running, nullptr)->complete(core.ticket);
    core.spent_us = 0;
    if (!core.worker->step({})) {
      asleep.push_back(&core);
      continue;
    }
    due.emplace(now_us + core.spent_us, &core);
    if (!asleep.empty() && std::ranges::any_of(kernels, &StandIn::can_run)) {
      due.emplace(now_us + wake_us, asleep.back());
      asleep.pop_back();
    }
  }
  if (!std::ranges::all_of(kernels, &StandIn::has_ended))
    throw std::logic_error("the workers all slept with work to do");
  double work_us = 0;
  for (const StandIn& kernel : kernels) work_us += kernel.work_us;
  return work_us / now_us;
}

}  // namespace swell::bench
