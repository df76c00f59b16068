// Fits a node's options to the machine and the transport that it has been given.
#pragma once

#include "deploy/query/cluster.hpp"
#include "deploy/query/plan.hpp"

namespace swell {

// With `speaks`, it warns of what cannot be done as asked. Throws UsageError.
NodeOptions resolve_options(const Plan& plan, const Cluster& cluster, NodeId node,
                            const Transport& transport, bool speaks);

}  // namespace swell
