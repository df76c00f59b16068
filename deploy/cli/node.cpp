// swell node

#include <algorithm>

#include "data/suggestion.hpp"
#include "deploy/cli/reported_run.hpp"
#include "deploy/launch/listeners.hpp"

namespace swell {

int node_command(const Arguments& arguments) {
  return run_and_report(arguments, [&](const LogicalPlan& plan, Watchers& watchers) {
    const std::vector<std::string>& names = plan.node_names;
    const auto found = std::ranges::find(names, arguments.node);
    if (found == names.end()) {
      throw UsageError("--name: the query runs nothing on node " + quote(arguments.node) + "; " +
                       suggest(arguments.node, names));
    }
    const auto node = static_cast<NodeId>(found - names.begin());
    const Cluster cluster = read_cluster(Document(arguments.cluster), names);
    NodeLaunch launch = launch_in(cluster, plan, node, arguments.listen);
    launch.show_progress = watchers.show_progress;
    return run_node(plan, cluster, std::move(launch));
  });
}

}  // namespace swell
