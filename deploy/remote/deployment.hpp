// Runs a query on a cluster's hosts, and stays attached to it.
#pragma once

#include "deploy/launch/result.hpp"
#include "deploy/query/plan.hpp"
#include "deploy/remote/access.hpp"

namespace swell {

// Stop signals must already be held.
RunResult run_remotely(const Access& access, const Document& query, const Plan& plan,
                       const ShowProgress& show_progress);

}  // namespace swell
