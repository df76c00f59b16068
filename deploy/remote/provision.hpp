// Makes a cluster's hosts ready for a query: checks each, and copies what it lacks into the user's
// cache folder there. docs/reference/clusters.md gives the rules.
#pragma once

#include <map>

#include <nlohmann/json.hpp>

#include "deploy/remote/access.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

// Runs the program $2, with the libraries in $1 if any were copied there. Its arguments may follow.
inline constexpr const char* run_script =
    R"sh([ -d "$1" ] && export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$1"; exec "$2")sh";

struct Provisioned {
  Json query;  // With each path as it is on its node's host.
  // By host, the arguments of run_script.
  std::map<std::string, std::vector<std::string>> programs;
};

// Throws UsageError, std::runtime_error or Interrupted.
Provisioned provision(const Access& access, const Document& query, const LogicalPlan& plan);

}  // namespace swell
