// Where each plan node's rows come from. Two operators may keep tables of the same shape and mean
// different things, and this tells them apart.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "engine/checkpoint/manifest.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

// A sink, or a step that only merges the changes on their way to one.
bool is_for_a_sink(const PlanNode& node);
// Whether any changes that the input's producer gives, or has labelled, reach the node.
bool takes_changes(const PlanNode& node, StreamRef input, const std::set<StreamRef>& changing);

std::vector<Lineage> lineages_of(const LogicalPlan& plan);

// Why rows that come as they do `now` cannot join the saved ones, or nothing. They may have passed
// other filters, unless they are changes, and may come from more sources or fewer.
std::optional<std::string> lineage_misfit(const Lineage& saved, const Lineage& now,
                                          std::span<const StateTable> tables);

}  // namespace swell
