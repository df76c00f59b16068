// Runs a script on simulated nodes, with the real planner and checkpoints. It crashes nodes, and
// starts the query again on other nodes and workers, until the query has nothing more to do.
//
// A script reads tables of the type `scripted`, with the columns n, k, v, pad and t, and writes to
// tables of the type `ledger`.
#pragma once

#include <map>
#include <string>

#include "tests/sim/cluster.hpp"

namespace swell::sim {

// For each sink, what its rows or changes add up to.
using Tables = std::map<std::string, std::map<std::string, int64_t>>;

struct CrashingRun {
  Tables shown;
  std::string trouble;  // Why it did not come to a good end, if it did not.
  size_t resumes = 0;   // How often the run went on from a checkpoint.
};

CrashingRun run_with_crashes(const std::string& script, uint64_t seed,
                             Sabotage sabotage = Sabotage::none);
Tables run_without_checkpoints(const std::string& script);

}  // namespace swell::sim
