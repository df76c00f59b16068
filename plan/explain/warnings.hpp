// What a valid query says that its writer is unlikely to have meant.
#pragma once

#include <string>
#include <vector>

#include "plan/logical/logical_plan.hpp"

namespace swell {

std::vector<std::string> warnings_about(const LogicalPlan& plan);

}  // namespace swell
