// The hosts of the Slurm job that this process is in.
#pragma once

#include "deploy/query/cluster.hpp"

namespace swell {

struct Allocation {
  struct Host {
    std::string name;
    std::string address;
  };

  static bool exists();
  // Throws UsageError.
  static Allocation of_this_job();

  // The nodes take the hosts in turn, on ports that follow from the job's number.
  Placement placement() const;
  // Throws UsageError if the node's address is none of theirs.
  std::string host_of(const Peer& node) const;

  uint64_t job = 0;
  std::vector<Host> hosts;
};

// That of this job, if there is one and some node of the file has no address. Otherwise none.
Placement placement_here(const Document& cluster_file);

}  // namespace swell
