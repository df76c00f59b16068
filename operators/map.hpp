// Chooses, renames and computes columns.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

// Each item is `*`, or an expression with an optional `AS name`. Throws QueryError.
std::unique_ptr<Operator> make_map(const std::vector<std::string>& select);

}  // namespace swell
