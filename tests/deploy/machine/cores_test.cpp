#include "deploy/machine/cores.hpp"

#include "deploy/cluster/cluster.hpp"
#include "tests/catch.hpp"
#include "tests/sink/scratch_folder.hpp"

namespace swell {
namespace {

std::optional<double> quota_with(const std::vector<std::pair<std::string, std::string>>& files) {
  const ScratchFolder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    root.write(name, text);
  }
  return cgroup_quota(root / "");
}

TEST_CASE("the quota is the least of a cgroup's and its ancestors'") {
  CHECK(quota_with({{"proc/self/cgroup", "0::/a/b\n"},
                    {"sys/fs/cgroup/a/cpu.max", "150000 100000\n"},
                    {"sys/fs/cgroup/a/b/cpu.max", "400000 100000\n"}}) == 1.5);
  CHECK(quota_with({{"proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}) == 0.5);
}

TEST_CASE("a cgroup may have no quota") {
  CHECK_FALSE(quota_with({}));
  CHECK_FALSE(quota_with({{"proc/self/cgroup", "1:cpu:/\n0::/\n"},
                          {"sys/fs/cgroup/cpu.max", "max 100000\n"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}));
}

TEST_CASE("nodes on one host share its cores, unless the cluster file says otherwise") {
  const Cluster cluster{
      {{"a", {"localhost", 1}}, {"b", {"127.0.0.2", 2}}, {"c", {"far", 1}}, {"d", {"farther", 1}}},
      {{}, {}, {}, 6}};
  CHECK(cluster.cores_for(0, 8) == 4);
  CHECK(cluster.cores_for(2, 8) == 8);
  CHECK(cluster.cores_for(3, 8) == 6);
  CHECK(cluster.cores_for(3, 2) == 2);
}

}  // namespace
}  // namespace swell
