// Refuses a query whose parts would spoil each other's files.
#pragma once

#include <filesystem>

#include "plan/logical/logical_plan.hpp"

namespace swell {

// No sink may write over `query`, an input or another sink's output, and only one source may read
// standard input. Throws UsageError.
void refuse_file_clashes(const LogicalPlan& plan, const std::filesystem::path& query);

}  // namespace swell
