// How many cores this process may use.
#pragma once

#include <filesystem>
#include <optional>

namespace swell {

// The lesser of its affinity and its cgroups' quota.
double usable_cores();

// The least quota, in cores, of its cgroups and their ancestors, version 1 or 2. `root` holds
// proc/ and sys/.
std::optional<double> cgroup_quota(const std::filesystem::path& root);

}  // namespace swell
