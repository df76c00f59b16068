#include "deploy/launch/resolved_options.hpp"

#include "deploy/machine/cores.hpp"
#include "deploy/machine/saved_costs.hpp"
#include "engine/queue/power.hpp"
#include "transport/core/log.hpp"

namespace swell {

NodeOptions resolve_options(const Plan& plan, const Cluster& cluster, NodeId node,
                            const Transport& transport, bool speaks) {
  NodeOptions options = plan.options[node];
  options.wait = wait_on(transport, plan, node);
  if (options.wait.longest_nap && speaks) {
    log_warning("the provider '{}' cannot block, so its links are polled even when quiet",
                plan.transport.provider);
  }
  if (options.schedule == Schedule::dynamic && !options.workers) {
    // Not its share of a host: idle workers cost nothing, and its neighbours may be idle.
    const double cores = node < cluster.cores.size() && cluster.cores[node]
                             ? cluster.cores_for(node, usable_cores())
                             : usable_cores();
    options.workers = workers_for(cores);
  }
  if (!options.adaptive) return options;

  ControllerOptions& controller = options.controller;
  controller.cores = cluster.cores_for(node, usable_cores());
  if (!controller.can_spin()) {
    log_debug("node '{}': its queues stay blocking: spinning needs 2 cores, and it has {:.2g}",
              plan.graph.nodes[node], controller.cores);
  } else if (controller.terms.cap_watts && !EnergyMeter().has_rapl()) {
    options.adaptive = false;
    log_warning(
        "node '{}' cannot measure watts, so to keep power.cap_watts its queues never spin; make "
        "the energy_uj files under {} readable",
        plan.graph.nodes[node], powercap_folder().string());
  } else {
    controller.costs = load_costs().value_or(QueueCosts());
  }
  return options;
}

}  // namespace swell
