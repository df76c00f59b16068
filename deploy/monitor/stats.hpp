// The figures of a run, in the form that --stats writes. docs/reference/running.md lists the keys.
#pragma once

#include <array>
#include <span>

#include <nlohmann/json.hpp>

#include "engine/node/node_stats.hpp"
#include "plan/place/physical_plan.hpp"

namespace swell {

// The figures of the node that this process runs; call it on the control thread. Those of the
// measure sinks are there only if the node has `halted`.
Json node_figures(const PhysicalPlan& plan, NodeId node, const NodeStats& stats, bool halted);

// The keys of `latency_ms`.
inline constexpr auto latency_percentiles =
    std::to_array<std::pair<const char*, double>>({{"p10", 0.1},
                                                   {"p25", 0.25},
                                                   {"p50", 0.5},
                                                   {"p75", 0.75},
                                                   {"p90", 0.9},
                                                   {"p95", 0.95},
                                                   {"p99", 0.99},
                                                   {"p99.9", 0.999}});

enum class NodeState { joining, running, stopping, failed };

// What a running node tells those who ask: its figures, with `query`, `node`, `state` and `wait`.
Json snapshot_of(const LogicalPlan& plan, NodeId node, NodeState state, Json figures);

// Adds up the figures of some nodes. All but `status`.
Json run_figures(std::span<const Json> nodes);

// The top-level figures of some runs that went on side by side.
Json combined_figures(std::span<const Json> runs);

}  // namespace swell
