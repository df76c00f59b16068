// Keeps the rows for which a condition is true. It writes a selection and copies no column.
#pragma once

#include <memory>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

std::unique_ptr<Operator> make_filter(const expr::BoundExpression& where);

}  // namespace swell
