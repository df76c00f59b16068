// swell check

#include <algorithm>
#include <optional>

#include "deploy/cli/commands.hpp"
#include "deploy/query/explain.hpp"
#include "deploy/query/slips.hpp"
#include "deploy/remote/allocation.hpp"
#include "transport/catalog/transports.hpp"

namespace swell {

int check_command(const Arguments& arguments) {
  const Document query(arguments.query, arguments.overrides);
  const Plan plan = plan_query(query);
  warn_of_slips(query, plan);
  std::optional<Cluster> cluster;
  if (!arguments.cluster.empty()) {
    const Document file(arguments.cluster);
    cluster = read_cluster(file, plan.graph.nodes, placement_here(file));
  }
  // What other machines have is theirs to find out.
  const auto is_here = [](const Peer& peer) { return peer.address.is_loopback(); };
  if (!cluster || std::ranges::all_of(cluster->nodes, is_here)) {
    const auto transport = make_transport(plan.transport);
    for (NodeId node = 0; node < plan.options.size(); ++node) wait_on(*transport, plan, node);
  }
  return print_result(explain(plan, cluster ? &*cluster : nullptr));
}

}  // namespace swell
