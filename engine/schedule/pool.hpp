// Workers that share some kernels. Each worker is an agent, for the caller to give a thread.
//
// Every queue of a kernel has bell() at that end, and a ring of it wakes the first worker that is
// asleep. So a light load stays on the first worker, and one with nothing to do is never woken.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/run/agent.hpp"
#include "engine/schedule/rules.hpp"

namespace swell {

inline constexpr size_t max_workers = 256;

inline size_t workers_for(double cores) {
  return std::clamp<size_t>(static_cast<size_t>(std::ceil(cores)), 1, max_workers);
}

class Pool {
 public:
  // A worker that has found nothing to do calls `on_idle` before it sleeps, and looks again if that
  // gives true.
  explicit Pool(const Rules& rules, std::function<bool()> on_idle = {});
  ~Pool();

  // All these come before any worker is stepped.
  Agent& add_worker(Doorbell& bell);
  // Upstream first. Workers other than the `owner` take it only when they have nothing else to do.
  void add(Kernel& kernel, std::optional<WorkerId> owner = {});
  void connect(const LaneControl& queue, std::optional<KernelId> from, std::optional<KernelId> to);

  KernelId next_id() const { return members_.size(); }
  size_t workers() const { return workers_.size(); }
  Doorbell& bell() const { return *bells_.front(); }

  // Any worker may ask.
  bool any_idle() const { return idle_.load() > 0; }

 private:
  class Worker;
  struct Member {
    Kernel* kernel;
    std::optional<WorkerId> owner;
  };

  Wiring& wiring_of(KernelId kernel);

  Rules rules_;
  std::function<bool()> on_idle_;
  std::vector<Member> members_;
  std::vector<Wiring> graph_;
  std::vector<Doorbell*> bells_;
  std::vector<std::unique_ptr<Worker>> workers_;
  alignas(64) std::atomic<size_t> idle_{0};
};

}  // namespace swell
