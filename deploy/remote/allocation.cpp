#include "deploy/remote/allocation.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "deploy/launch/subprocess.hpp"
#include "plan/settings/setting.hpp"

namespace swell {
namespace {

// Each job gets a block of port numbers below the ephemeral range, so that jobs that share a host
// do not collide.
constexpr size_t first_port = 10'000;
constexpr size_t ports_a_job = 256;
constexpr size_t blocks = 80;

}  // namespace

bool Allocation::exists() {
  return std::getenv("SLURM_JOB_ID") && std::getenv("SLURM_JOB_NODELIST");
}

Allocation Allocation::of_this_job() {
  if (!exists()) throw UsageError("--via slurm needs an allocation; run it under salloc or sbatch");
  const Capture output;
  const Capture errors;
  Subprocess sinfo({.words = {"sinfo", "--all", "--noheader", "--Node", "--format=%N %o",
                              std::string("--nodes=") + std::getenv("SLURM_JOB_NODELIST")},
                    .output = output.descriptor(),
                    .errors = errors.descriptor()});
  sinfo.wait();
  Allocation allocation{std::strtoull(std::getenv("SLURM_JOB_ID"), nullptr, 10), {}};
  std::istringstream lines(output.text());
  for (Host host; lines >> host.name >> host.address;) {
    // sinfo lists a host once for each of its partitions.
    if (std::ranges::count(allocation.hosts, host.name, &Host::name) == 0)
      allocation.hosts.push_back(host);
  }
  if (allocation.hosts.empty())
    throw UsageError("sinfo does not list the job's hosts: " + quote(errors.text()));
  return allocation;
}

AssignAddress Allocation::placement() const {
  return [*this](size_t index, size_t count) {
    // Leave gaps between nodes, since each instance of an experiment takes the next port number.
    const size_t gap =
        std::max<size_t>(ports_a_job / ((count + hosts.size() - 1) / hosts.size()), 1);
    return Address{hosts[index % hosts.size()].address,
                   static_cast<uint16_t>(first_port + job % blocks * ports_a_job +
                                         index / hosts.size() * gap)};
  };
}

std::string Allocation::host_of(const Peer& node, const std::string& login) const {
  for (const std::string& named : {node.address.host, login.substr(login.find('@') + 1)}) {
    for (const Host& host : hosts) {
      if (named == host.address || named == host.name || named.starts_with(host.name + "."))
        return host.name;
    }
  }
  if (node.address.is_loopback()) return hosts[0].name;
  throw UsageError(fmt::format(
      R"(node {} has the address {}, which names no host of this Slurm job; name its host in "ssh", or leave the address out)",
      quote(node.name), node.address.text()));
}

AssignAddress placement_here(const Document& cluster_file) {
  const std::vector<Setting> nodes = Setting(cluster_file)["nodes"].members();
  const bool placed = !nodes.empty() && std::ranges::all_of(nodes, [](const Setting& node) {
    return static_cast<bool>(node["address"]);
  });
  return placed || !Allocation::exists() ? nullptr : Allocation::of_this_job().placement();
}

}  // namespace swell
