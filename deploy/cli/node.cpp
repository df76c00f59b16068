// swell node

#include <algorithm>

#include "deploy/cli/attend.hpp"
#include "deploy/launch/listeners.hpp"
#include "engine/data/suggestion.hpp"

namespace swell {

int node_command(const Arguments& arguments) {
  return attend(arguments, [&](const Plan& plan, const ShowProgress& show_progress) {
    const std::vector<std::string>& names = plan.graph.nodes;
    const auto found = std::ranges::find(names, arguments.node);
    if (found == names.end()) {
      throw UsageError("--name: the query runs nothing on node " + quote(arguments.node) + "; " +
                       suggest(arguments.node, names));
    }
    const auto node = static_cast<NodeId>(found - names.begin());
    const Cluster cluster = read_cluster(Document(arguments.cluster), names);
    NodeLaunch launch = launch_in(cluster, plan, node, arguments.listen);
    launch.show_progress = show_progress;
    return run_node(plan, cluster, std::move(launch));
  });
}

}  // namespace swell
