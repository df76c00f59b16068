// Turns a plan into a graph, by making a copy of each plan node for each of its nodes and workers,
// and putting exchanges between the copies.
//
//   Among nodes:    each shard of an input -> partitioner => merger -> a copy on each node
//   Among workers:  a node's inputs -> partitioner => a copy for each worker => mergers
//   Of splits:      a copy of the source for each worker => mergers
//
// A stream that comes from copies on several nodes stays in shards, until something needs all of
// it.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "plan/place/physical_plan.hpp"

namespace swell {

// Gives up the opened scanner of a source of this node, or one of those that its workers share.
using TakeScanner =
    std::function<std::unique_ptr<Scanner>(const StableId&, SourceShare of_workers)>;

// `workers` has a count for each node. The shape of the graph does not depend on which plan nodes
// are bound.
PhysicalPlan add_exchanges(LogicalPlan plan, std::span<const size_t> workers,
                           const TakeScanner& take_scanner);

// For each plan node, true if each worker of a node takes some of its keys.
std::vector<bool> partitioned_among_workers(const LogicalPlan& plan);

// For each plan node, true if some lookup needs all of its rows.
std::vector<bool> which_feed_a_table(const LogicalPlan& plan);

}  // namespace swell
