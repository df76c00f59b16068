#include "library/kernels/graph_run.hpp"

#include <map>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "deploy/machine/cores.hpp"
#include "library/kernels/reach.hpp"
#include "library/kernels/standstill.hpp"

namespace swell {
namespace {

struct Joint {
  Ring* ring;
  std::vector<KernelId> producers = {};
  std::vector<KernelId> consumers = {};
};

using Joints = std::map<const detail::Items*, Joint>;

size_t workers_of(const RunOptions& options) {
  if (options.workers > max_workers)
    throw std::invalid_argument(
        fmt::format("{} workers are past the limit of {}", options.workers, max_workers));
  if (options.workers > 0) return options.workers;
  return workers_for(usable_cores());
}

QueueMode mode_of(RunOptions::Waiting waiting) {
  if (waiting == RunOptions::Waiting::backoff) return QueueMode::backoff;
  return waiting == RunOptions::Waiting::blocking ? QueueMode::blocking : QueueMode::nonblocking;
}

void find_ends(const std::vector<KernelSpec>& specs, Joints& joints) {
  for (KernelId id = 0; id < specs.size(); ++id) {
    const auto joint_of = [&](const AnyQueue& queue) -> Joint& {
      const auto found = joints.find(&queue.any_items());
      if (found != joints.end()) return found->second;
      throw std::invalid_argument(fmt::format("kernel {}: the queue {} is of another graph",
                                              quote(specs[id].name),
                                              quote(queue.any_items().name)));
    };
    for (const AnyQueue& queue : specs[id].inputs) joint_of(queue).consumers.push_back(id);
    for (const AnyQueue& queue : specs[id].outputs) joint_of(queue).producers.push_back(id);
  }
}

// For each kernel, the queues that leave the cycle that it is in, or else its own outputs.
std::vector<std::vector<const Ring*>> find_exits(const std::vector<KernelSpec>& specs,
                                                 const Joints& joints) {
  std::vector<std::set<KernelId>> reached(specs.size());
  for (KernelId id = 0; id < specs.size(); ++id) {
    reached[id] = reached_from(id, [&](KernelId kernel) {
      std::vector<KernelId> next;
      next.reserve(specs[kernel].outputs.size());
      for (const AnyQueue& queue : specs[kernel].outputs)
        next.push_back(joints.at(&queue.any_items()).consumers[0]);
      return next;
    });
  }
  const auto are_together = [&reached](KernelId a, KernelId b) {
    return a == b || (reached[a].contains(b) && reached[b].contains(a));
  };
  std::vector<std::vector<const Ring*>> exits(specs.size());
  for (KernelId id = 0; id < specs.size(); ++id) {
    for (const auto& [items, joint] : joints) {
      if (are_together(id, joint.producers[0]) && !are_together(id, joint.consumers[0]))
        exits[id].push_back(joint.ring);
    }
  }
  return exits;
}

}  // namespace

GraphRun::GraphRun(const std::vector<AnyQueue>& queues, std::vector<KernelSpec> specs,
                   const RunOptions& options)
    : pool_({options.queue_events, options.speculation, options.random},
            [this] { return on_idle(); }) {
  const size_t workers = workers_of(options);
  while (threads_.size() < workers) threads_.emplace_back(*this, pool_);

  Joints joints;
  for (const AnyQueue& queue : queues) {
    detail::Items& items = queue.any_items();
    items.prepare(workers, tickets_for(workers));
    joints[&items] = {
        &rings_.emplace_back(items.name, items.capacity, mode_of(options.waiting), pool_.bell())};
  }
  find_ends(specs, joints);
  for (const AnyQueue& queue : queues) {
    const auto& [ring, producers, consumers] = joints.at(&queue.any_items());
    if (producers.size() != 1 || consumers.size() != 1) {
      throw std::invalid_argument(fmt::format(
          "the queue {} is listed {} times as an output and {} as an input, expected once as each",
          quote(ring->name()), producers.size(), consumers.size()));
    }
    pool_.connect(*ring, producers[0], consumers[0]);
  }

  const auto exits = find_exits(specs, joints);
  for (KernelSpec& spec : specs) {
    std::vector<RingKernel::End> ends;
    for (const bool pushes : {false, true}) {
      for (const AnyQueue& queue : pushes ? spec.outputs : spec.inputs) {
        const auto& [ring, producers, consumers] = joints.at(&queue.any_items());
        ends.push_back({&queue.any_items(), ring, pushes ? consumers[0] : producers[0], pushes});
      }
    }
    const auto owner = spec.share ? std::optional(*spec.share % workers) : std::nullopt;
    pool_.add(
        kernels_.emplace_back(std::move(spec), std::move(ends), exits[kernels_.size()], pool_),
        owner);
  }
}

void GraphRun::run_to_end() {
  size_t started = 0;
  try {
    for (; started < threads_.size(); ++started) threads_[started].runner().start();
  } catch (const std::system_error&) {
    stop(std::current_exception());
  }
  for (size_t i = 0; i < started; ++i) threads_[i].runner().await_end();
  if (failure_) std::rethrow_exception(failure_);
}

bool GraphRun::on_idle() {
  const Standstill standstill = resolve_standstill(kernels_);
  if (standstill == Standstill::all_ended) stop();
  return standstill != Standstill::none;
}

void GraphRun::stop(const std::exception_ptr& failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = failure;
  for (Thread& thread : threads_) thread.runner().stop();
}

bool GraphRun::Thread::step(Instant now) try { return worker_.step(now); } catch (...) {
  run_.stop(std::current_exception());
  return true;
}

bool GraphRun::Thread::arm(WakeSet& wakes) try { return worker_.arm(wakes); } catch (...) {
  run_.stop(std::current_exception());
  return false;
}

}  // namespace swell
