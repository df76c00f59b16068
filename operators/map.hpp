// Chooses and computes columns.
#pragma once

#include <memory>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

std::unique_ptr<Operator> make_map(const expr::BoundExpressions& columns);

}  // namespace swell
