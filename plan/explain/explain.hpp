// What `swell check` prints.
#pragma once

#include <span>
#include <string>

#include "plan/explain/dry_run.hpp"

namespace swell {

// A line for each plan node of a script, and one for the state that it keeps.
std::string explain_steps(const LogicalPlan& plan);

// `addresses` has one for each node, or none.

// For a reader: the nodes with their threads and parts, the links, and each stream's columns.
std::string explain_as_text(const DryRun& run, std::span<const Address> addresses);

// For a program. docs/reference/running.md describes it.
std::string explain_as_json(const DryRun& run, std::span<const Address> addresses);

}  // namespace swell
