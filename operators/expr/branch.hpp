// The nodes that compute an operand only for the rows that still need it, so that the others cannot
// fail in it. Operands already have the right types.
#pragma once

#include "operators/expr/node.hpp"

namespace swell::expr {

NodePtr make_and(Nodes terms);
NodePtr make_or(Nodes terms);
// `results` has one more entry than `conditions`: that of ELSE.
NodePtr make_case(Nodes conditions, Nodes results);
NodePtr make_coalesce(Nodes candidates);

}  // namespace swell::expr
