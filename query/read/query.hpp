// A query in either language, from its file to its plan. Every call may throw UsageError.
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

// A file whose name ends in .sql is a script. Each of `overrides` is PATH=VALUE.
Document load_query(const std::filesystem::path& file, std::span<const std::string> overrides = {},
                    std::shared_ptr<const Caller> caller = {});

// Gives a placed plan, and reads no data. That of a script has yet to be completed.
LogicalPlan read_query(const Document& query);
// The same, and logs what the query's writer is unlikely to have meant.
LogicalPlan read_and_warn(const Document& query);

}  // namespace swell
