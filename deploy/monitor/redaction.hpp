// A query's text as a page may show it.
#pragma once

#include <string>

#include "plan/logical/logical_plan.hpp"

namespace swell {

// Without comments, HTTP headers, the values of keys with a secret's name, or any part of a URL
// after its host. Values from the environment were never in it.
std::string redacted_text(const LogicalPlan& plan);

}  // namespace swell
