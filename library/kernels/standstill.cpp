#include "library/kernels/standstill.hpp"

#include <set>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "library/kernels/reach.hpp"

namespace swell {
namespace {

using Kernels = std::deque<RingKernel>;

bool is_open_input(const RingKernel::End& end) { return !end.pushes && !end.ring->is_closed(); }

// One that nothing outside can still feed, and whose queues hold nothing new.
bool end_a_cycle(const Kernels& kernels) {
  const auto feeders = [&kernels](KernelId kernel) {
    std::vector<KernelId> others;
    for (const RingKernel::End& end : kernels[kernel].ends()) {
      if (is_open_input(end) && !kernels[kernel].has_ended()) others.push_back(end.other);
    }
    return others;
  };
  for (KernelId kernel = 0; kernel < kernels.size(); ++kernel) {
    const std::set<KernelId> cycle = reached_from(kernel, feeders);
    const auto is_spent = [&](KernelId member) {
      return reached_from(member, feeders).contains(kernel) &&
             std::ranges::none_of(kernels[member].ends(), [](const RingKernel::End& end) {
               return !end.pushes && end.has_unseen();
             });
    };
    if (cycle.empty() || !std::ranges::all_of(cycle, is_spent)) continue;
    for (const KernelId member : cycle) {
      for (const RingKernel::End& end : kernels[member].ends()) {
        if (is_open_input(end)) end.ring->close();
      }
    }
    return true;
  }
  return false;
}

// A wait is at fault if it is in a circle of waits, or for a kernel that has ended. The others only
// follow from those.
[[noreturn]] void report_deadlock(const Kernels& kernels) {
  const auto awaited = [&kernels](KernelId kernel) {
    std::vector<KernelId> others;
    for (const RingKernel::Need& need : kernels[kernel].needs()) {
      if (!kernels[kernel].has_ended()) others.push_back(need.end->other);
    }
    return others;
  };
  std::string message = "no kernel can go on";
  std::vector<std::string> queues;
  for (KernelId kernel = 0; kernel < kernels.size(); ++kernel) {
    if (kernels[kernel].has_ended()) continue;
    for (const auto& [end, count] : kernels[kernel].needs()) {
      const Ring& ring = *end->ring;
      if (!ring.is_closed() && !reached_from(end->other, awaited).contains(kernel)) continue;
      message += fmt::format(
          "; {} needs {} {} the queue {}, which holds {} of {}{}", quote(kernels[kernel].name()),
          end->pushes ? fmt::format("room for {}", count) : std::to_string(count),
          end->pushes ? "in" : "from", quote(ring.name()), ring.items(), ring.capacity(),
          ring.is_closed() ? " and has ended (a kernel that is to drop what its other inputs hold "
                             "calls finish() once has_ended() is true)"
                           : "");
      if (std::ranges::count(queues, ring.name()) == 0) queues.push_back(ring.name());
    }
  }
  throw Deadlock(message, std::move(queues));
}

}  // namespace

Standstill resolve_standstill(Kernels& kernels) {
  // Any other holder of one of these holds no second.
  std::vector<std::unique_lock<std::mutex>> locks;
  for (RingKernel& kernel : kernels) {
    locks.push_back(kernel.lock());
    if (!kernel.is_at_rest()) return Standstill::none;
  }
  // One that was looked at early may have been given work by a later one, before that was locked.
  if (!std::ranges::all_of(kernels, &RingKernel::is_at_rest)) return Standstill::none;
  if (std::ranges::all_of(kernels, &RingKernel::has_ended)) return Standstill::all_ended;
  if (end_a_cycle(kernels)) return Standstill::cycle_ended;
  report_deadlock(kernels);
}

}  // namespace swell
