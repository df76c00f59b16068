// The hosts of the Slurm job that this process is in.
#pragma once

#include "deploy/cluster/cluster.hpp"

namespace swell {

struct Allocation {
  struct Host {
    std::string name;
    std::string address;
  };

  static bool exists();
  // Throws UsageError.
  static Allocation of_this_job();

  // Assigns nodes to hosts round robin, with port numbers derived from the job's id.
  AssignAddress placement() const;
  // Throws UsageError if neither the node's address nor its key `ssh` names one of the job's hosts.
  std::string host_of(const Peer& node, const std::string& login) const;

  uint64_t job = 0;
  std::vector<Host> hosts;
};

// The Slurm job's placement, if this process is in a job and some node in the file has no address.
// Otherwise null.
AssignAddress placement_here(const Document& cluster_file);

}  // namespace swell
