// How commands are run on a cluster's hosts: through ssh, or as steps of a Slurm job.
#pragma once

#include "deploy/cluster/cluster.hpp"
#include "deploy/launch/subprocess.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

struct Access {
  static constexpr size_t most_logins_at_once = 8;  // sshd starts to turn callers away at ten.

  std::string via;
  Cluster cluster;
  std::vector<std::string> hosts;  // Each node's host, as ssh or Slurm names it.
  bool uses_slingshot = false;

  // A command that runs `script` with sh on `host`. Users' text belongs in `arguments`, which no
  // shell interprets.
  Command command(const std::string& host, const std::string& script,
                  const std::vector<std::string>& arguments) const;

  // How long either end of a node's session may hear nothing from the other. TCP retransmits with
  // exponential backoff, so an outage can silence a session for twice its own length.
  Duration longest_silence() const;
};

// `via` is "ssh" or "slurm". Throws UsageError.
Access read_access(const std::string& via, const Document& cluster_file, const LogicalPlan& plan);

}  // namespace swell
