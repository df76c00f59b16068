#include "deploy/launch/resolved_options.hpp"

#include "data/suggestion.hpp"
#include "deploy/machine/cores.hpp"
#include "deploy/machine/saved_costs.hpp"
#include "engine/queue/energy_meter.hpp"
#include "plan/planner/planner.hpp"
#include "transport/core/log.hpp"

namespace swell {

WaitOptions wait_on(const Transport& transport, const LogicalPlan& plan, NodeId node) {
  WaitOptions wait = plan.runtime.options[node].wait;
  if (transport.can_block()) return wait;
  if (wait.mode == WaitMode::interrupt) {
    throw UsageError(
        fmt::format("the {} provider {} cannot block; set runtime.wait to auto, poll or wave",
                    plan.runtime.transport.name, quote(plan.runtime.transport.provider)));
  }
  if (wait.mode == WaitMode::automatic) {
    // Half of the budget is for waves, and half for naps. No row crosses more links than there are,
    // and it may meet a nap at each end of each link.
    wait.latency_budget /= 2;
    wait.longest_nap =
        wait.latency_budget / std::max<int64_t>(2 * std::ssize(expected_links(plan)), 1);
  }
  return wait;
}

// A stage on a thread of its own costs wakes, and gains nothing without a core to run on. Operators
// that have threads of their own take the cores that there are.
Stages stages_for(double cores, Schedule schedule) {
  if (cores >= 4) return Stages::threads;
  return cores >= 2 && schedule == Schedule::chained ? Stages::two_threads : Stages::one_thread;
}

// Within a host there is no round trip to cover, so more frames in flight only push each other out
// of the cache.
size_t window_bytes_for(const LogicalPlan& plan, const Cluster& cluster, NodeId node) {
  constexpr size_t cached_bytes = size_t{5} << 18;
  return cluster.nodes_on_host_of(node) >= plan.node_names.size() ? cached_bytes : 0;
}

size_t workers_of(const LogicalPlan& plan, const Cluster& cluster, NodeId node) {
  const NodeOptions& options = plan.runtime.options[node];
  if (options.schedule != Schedule::dynamic) return 1;
  if (options.workers) return *options.workers;
  // Not the node's share of its host: idle workers cost nothing, and its neighbours may be idle.
  const bool is_limited = node < cluster.cores.size() && cluster.cores[node];
  return workers_for(is_limited ? cluster.cores_for(node, usable_cores()) : usable_cores());
}

NodeOptions resolve_options(const LogicalPlan& plan, const Cluster& cluster, NodeId node,
                            const Transport& transport, bool warns_for_all) {
  NodeOptions options = plan.runtime.options[node];
  options.wait = wait_on(transport, plan, node);
  if (options.wait.longest_nap && warns_for_all) {
    log_warning("the provider '{}' cannot block, so its links are polled even when quiet",
                plan.runtime.transport.provider);
  }
  options.workers = workers_of(plan, cluster, node);
  const double cores = cluster.cores_for(node, usable_cores());
  if (options.fits_stages_to_cores) options.stages = stages_for(cores, options.schedule);
  if (options.fits_window_to_cache)
    options.link.window_bytes = window_bytes_for(plan, cluster, node);
  if (!options.adaptive) return options;

  ControllerOptions& controller = options.controller;
  controller.cores = cores;
  if (!controller.can_spin()) {
    log_debug("node '{}': its queues stay blocking: spinning needs 2 cores, and it has {:.2g}",
              plan.node_names[node], controller.cores);
  } else if (controller.terms.cap_watts && !EnergyMeter().has_rapl()) {
    options.adaptive = false;
    log_warning(
        "node '{}' cannot measure watts, so to keep power.cap_watts its queues never spin; make "
        "the energy_uj files under {} readable",
        plan.node_names[node], powercap_folder().string());
  } else {
    controller.costs = load_costs().value_or(QueueCosts());
  }
  return options;
}

}  // namespace swell
