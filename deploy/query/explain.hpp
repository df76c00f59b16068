// What `swell check` prints: a plan's nodes, threads, links and streams.
#pragma once

#include <string>

#include "deploy/query/cluster.hpp"
#include "deploy/query/plan.hpp"

namespace swell {

// Samples the input files and binds every part, as a run would, but writes nothing. `cluster` may
// be null. Throws UsageError.
std::string explain(const Plan& plan, const Cluster* cluster);

// Binds every part in the same way, with no need for its files to be here. Throws UsageError.
void check_for_other_machines(const Plan& plan);

}  // namespace swell
