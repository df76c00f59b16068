// Sends each row to the first route whose condition is true of it.
#pragma once

#include <memory>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

// There is an output for each condition, and then one for the rows that match none. A condition is
// not evaluated on a row that an earlier route took.
std::unique_ptr<Operator> make_route(const expr::BoundExpressions& conditions);

}  // namespace swell
