// Runs copies of `swell run` or `swell deploy` side by side, and waits for them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "deploy/launch/subprocess.hpp"
#include "plan/settings/document.hpp"

namespace swell {

// Where they run: on this machine, unless there is a cluster file.
struct Venue {
  std::string cluster = {};
  std::string via = {};
};

// The stats of each. One that is still running at `limit` is ended, and is marked `timed_out`. One
// that leaves no stats is given a `status` and an `error`. Standard output is thrown away. Stop
// signals must be held. Throws Interrupted, having ended the copies.
std::vector<Json> run_instances(const std::filesystem::path& query,
                                const std::vector<std::string>& overrides, size_t count,
                                Duration limit, const Venue& venue = {});

Json failed_run(const std::string& why);

}  // namespace swell
