// Runs copies of `swell run` side by side, and waits for them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "deploy/query/document.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// SIGINT or SIGTERM came. The copies have been ended.
struct Interrupted {
  int signal;
};

// The stats of each. One that is still running at `limit` is killed, and is marked `timed_out`. One
// that leaves no stats is given a `status` and an `error`. Standard output is thrown away. Stop
// signals must be held.
std::vector<Json> run_instances(const std::filesystem::path& query,
                                const std::vector<std::string>& overrides, size_t count,
                                Duration limit);

}  // namespace swell
