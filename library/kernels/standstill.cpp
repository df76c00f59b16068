#include "library/kernels/standstill.hpp"

#include <set>

#include <fmt/format.h>

#include "engine/data/suggestion.hpp"

namespace swell {
namespace {

using Kernels = std::deque<RingKernel>;

// The kernels that one or more steps lead to, where `ends_of` gives a kernel's steps.
std::set<KernelId> reached_from(KernelId start, const auto& ends_of) {
  std::set<KernelId> reached;
  for (std::vector<KernelId> next{start}; !next.empty();) {
    const KernelId kernel = next.back();
    next.pop_back();
    for (const RingKernel::End* end : ends_of(kernel)) {
      if (reached.insert(end->other).second) next.push_back(end->other);
    }
  }
  return reached;
}

// One that nothing outside can still feed, and whose queues hold nothing new.
bool end_a_cycle(const Kernels& kernels) {
  const auto open_inputs = [&kernels](KernelId kernel) {
    std::vector<const RingKernel::End*> ends;
    for (const RingKernel::End& end : kernels[kernel].ends()) {
      if (!end.pushes && !end.ring->is_closed() && !kernels[kernel].has_ended())
        ends.push_back(&end);
    }
    return ends;
  };
  for (KernelId kernel = 0; kernel < kernels.size(); ++kernel) {
    const std::set<KernelId> cycle = reached_from(kernel, open_inputs);
    const auto is_spent = [&](KernelId member) {
      return reached_from(member, open_inputs).contains(kernel) &&
             std::ranges::none_of(kernels[member].ends(), [](const RingKernel::End& end) {
               return !end.pushes && end.has_unseen();
             });
    };
    if (cycle.empty() || !std::ranges::all_of(cycle, is_spent)) continue;
    for (const KernelId member : cycle) {
      for (const RingKernel::End* end : open_inputs(member)) end->ring->close();
    }
    return true;
  }
  return false;
}

// A wait is at fault if it is in a circle of waits, or for a kernel that has ended. The others only
// follow from those.
[[noreturn]] void report_deadlock(const Kernels& kernels) {
  const auto awaited = [&kernels](KernelId kernel) {
    std::vector<const RingKernel::End*> ends;
    for (const RingKernel::Need& need : kernels[kernel].needs()) {
      if (!kernels[kernel].has_ended()) ends.push_back(need.end);
    }
    return ends;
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
          ring.is_closed() ? " and has ended" : "");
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
