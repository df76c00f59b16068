// What a valid query says that its writer is unlikely to have meant.
#pragma once

#include "deploy/query/plan.hpp"

namespace swell {

// Logs a warning for each.
void warn_of_slips(const Document& query, const Plan& plan);

}  // namespace swell
