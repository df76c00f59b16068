// How commands are run on a cluster's hosts: through ssh, or as steps of a Slurm job.
#pragma once

#include "deploy/launch/subprocess.hpp"
#include "deploy/query/cluster.hpp"

namespace swell {

struct Access {
  static constexpr size_t most_logins_at_once = 8;  // sshd starts to turn callers away at ten.

  std::string via;
  Cluster cluster;
  std::vector<std::string> hosts;  // Of each node, as ssh or Slurm names it.

  // Has sh run `script` there. Users' text belongs in `arguments`, which no shell interprets.
  Command command(const std::string& host, const std::string& script,
                  const std::vector<std::string>& arguments) const;

  // For how long either end of a node's session may hear nothing of the other. The kernel's tries
  // come further and further apart, so a break takes up to twice its length to heal.
  Duration longest_silence() const;
};

// `via` is "ssh" or "slurm". Throws UsageError.
Access read_access(const std::string& via, const Document& cluster_file,
                   const std::vector<std::string>& nodes);

}  // namespace swell
