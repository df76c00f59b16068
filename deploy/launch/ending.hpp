// How a run ended, as its user is told.
#pragma once

#include <string>

#include "deploy/launch/result.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;
constexpr int exit_on_signal(int signal) { return 128 + signal; }

struct Ending {
  int exit_status;
  const char* status;
  std::string error = {};
  bool summarise = false;
};

// With `remote`, the plan's files are on other hosts.
Ending ending_of(const Outcome& outcome, const LogicalPlan& plan, bool remote);

// What --stats writes. `figures` are from run_figures().
std::string stats_text(const Ending& ending, const Json& figures);

}  // namespace swell
