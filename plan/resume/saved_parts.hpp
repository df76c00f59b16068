// Which parts of a checkpoint belong to which plan nodes of a query that may have been edited
// since.
#pragma once

#include <functional>
#include <vector>

#include "engine/checkpoint/manifest.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

// The copies of one plan node.
using SavedCopies = std::vector<SavedPart>;

// A source's saved position, for Scanner::start_from().
std::string saved_position(const LogicalPlan& plan, const PlanNode& source,
                           const Manifest& manifest);

// Whether checkpoints hold each plan node.
std::vector<bool> which_are_saved(const LogicalPlan& plan);

// For each plan node, its saved copies, if any. An operator is made, to be asked what it keeps,
// only if `may_make` it. Throws Failed if saved state would be lost, unless the query accepts that.
using MayMake = std::function<bool(size_t plan_node)>;
std::vector<SavedCopies> match_saved_parts(const LogicalPlan& plan, const Manifest& manifest,
                                           const MayMake& may_make);

// With no state.
SavedPart identity_of(const LogicalPlan& plan, const PlanNode& node);

}  // namespace swell
