#include "deploy/machine/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

namespace swell {
namespace {

// With no limit, version 2 says "max" and version 1 says -1.
std::optional<double> quota_in(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<double> cgroup_quota(const std::filesystem::path& root) {
  std::optional<double> least;
  std::ifstream memberships(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 lists no controllers.
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    // In a container the path may be the host's, with only its last folder mounted, as the top.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    for (const std::filesystem::path& folder : std::filesystem::path(path)) {
      group /= folder.relative_path();
      if (const auto quota = quota_in(group)) least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

double usable_cores() {
  cpu_set_t allowed{};
  const double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? static_cast<double>(CPU_COUNT(&allowed))
                           : std::thread::hardware_concurrency();
  return std::min(cores, cgroup_quota("/").value_or(cores));
}

}  // namespace swell
