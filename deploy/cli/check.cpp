// swell check
#include <algorithm>

#include "deploy/cli/commands.hpp"
#include "deploy/launch/resolved_options.hpp"
#include "deploy/remote/allocation.hpp"
#include "plan/explain/explain.hpp"
#include "transport/catalog/transports.hpp"
#include "transport/core/log.hpp"
#include "transport/core/secrets.hpp"

namespace swell {

int check_command(const Arguments& arguments) {
  return print_plan(read_and_warn(query_of(arguments)), arguments);
}

int print_plan(const LogicalPlan& plan, const Arguments& arguments) {
  Cluster cluster;
  if (!arguments.cluster.empty()) {
    const Document file(arguments.cluster);
    cluster = read_cluster(file, plan.node_names, placement_here(file));
  }
  std::vector<Address> addresses;
  addresses.reserve(cluster.nodes.size());
  for (const Peer& peer : cluster.nodes) addresses.push_back(peer.address);

  // Whether other machines have the transport is for them to find out.
  if (std::ranges::all_of(addresses, &Address::is_loopback)) {
    const auto transport = make_transport(plan.runtime.transport);
    for (NodeId node = 0; node < plan.node_names.size(); ++node) wait_on(*transport, plan, node);
  }
  std::vector<size_t> workers;
  workers.reserve(plan.node_names.size());
  for (NodeId node = 0; node < plan.node_names.size(); ++node)
    workers.push_back(workers_of(plan, cluster, node));
  const DryRun run = dry_run(plan, workers, [&addresses](NodeId node) {
    return !addresses.empty() && !addresses[node].is_loopback();
  });
  for (const std::string& warning : run.plan.logical.warnings) log_warning("{}", warning);
  if (const auto& saved = run.checkpoint) {
    saved->has_succeeded ? log_info("the query has succeeded already, so a run would do nothing")
                         : log_info("the query can go on from checkpoint {}", saved->number);
  }
  return print_result(
      concealed((arguments.json ? explain_as_json : explain_as_text)(run, addresses)));
}

}  // namespace swell
