#include "deploy/remote/access.hpp"

#include <cmath>

#include <fmt/format.h>

#include "data/shell_word.hpp"
#include "deploy/remote/allocation.hpp"

namespace swell {

Duration Access::longest_silence() const {
  return std::max<Duration>(2 * cluster.peer_timeout, std::chrono::seconds(5));
}

Command Access::command(const std::string& host, const std::string& script,
                        const std::vector<std::string>& arguments) const {
  if (via == "slurm") {
    Command step{{"srun", "--quiet", "--job-name=swell", "--nodes=1", "--ntasks=1",
                  "--ntasks-per-node=1", "--overlap", "--cpu-bind=none", "--mpi=none",
                  "--export=ALL", "--nodelist=" + host, "sh", "-c", script, "sh"}};
    // Steps of one host each share no Slingshot network unless they use the job's.
    if (uses_slingshot)
      step.words.insert(step.words.begin() + 1, "--network=single_node_vni,job_vni");
    step.words.insert(step.words.end(), arguments.begin(), arguments.end());
    return step;
  }
  std::string line = "exec sh -c " + shell_word(script) + " sh";
  for (const std::string& argument : arguments) line += " " + shell_word(argument);
  const auto seconds = [](const char* option, Duration time) {
    return fmt::format("-o{}={}", option, std::min(std::ceil(to_seconds(time)), 86400.0));
  };
  return {.words = {"ssh", "-T", "-x", "-oClearAllForwardings=yes", "-oRemoteCommand=none",
                    seconds("ConnectTimeout", cluster.connect_timeout),
                    seconds("ServerAliveInterval", longest_silence() / 5),
                    "-oServerAliveCountMax=5", "--", host, line},
          .keeps_terminal = true};
}

Access read_access(const std::string& via, const Document& cluster_file, const LogicalPlan& plan) {
  const std::vector<std::string>& nodes = plan.node_names;
  if (via == "ssh") {
    const Cluster cluster = read_cluster(cluster_file, nodes);
    return {via, cluster, cluster.ssh};
  }
  const Allocation allocation = Allocation::of_this_job();
  Access access{via, read_cluster(cluster_file, nodes, allocation.placement()), {}};
  for (size_t i = 0; i < nodes.size(); ++i)
    access.hosts.push_back(allocation.host_of(access.cluster.nodes[i], access.cluster.ssh[i]));
  const TransportOptions& transport = plan.runtime.transport;
  access.uses_slingshot = transport.name == "libfabric" && transport.provider == "cxi";
  if (access.cluster.secret.empty()) {
    const Nonce secret = random_nonce();
    access.cluster.secret.assign(secret.begin(), secret.end());
  }
  return access;
}

}  // namespace swell
