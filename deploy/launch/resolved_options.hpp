// Fits a node's options to the machine and the transport that it has been given.
#pragma once

#include "deploy/cluster/cluster.hpp"
#include "plan/logical/logical_plan.hpp"
#include "transport/core/transport.hpp"

namespace swell {

// How `node` is to wait on this transport. If that cannot block, `auto` naps within its budget, and
// `interrupt` is refused with a UsageError.
WaitOptions wait_on(const Transport& transport, const LogicalPlan& plan, NodeId node);

// Among which the node shares its operators, if it runs on this machine. 1 without a pool.
size_t workers_of(const LogicalPlan& plan, const Cluster& cluster, NodeId node);

// With `warns_for_all`, it warns of what cannot be done as asked. Throws UsageError.
NodeOptions resolve_options(const LogicalPlan& plan, const Cluster& cluster, NodeId node,
                            const Transport& transport, bool warns_for_all);

}  // namespace swell
