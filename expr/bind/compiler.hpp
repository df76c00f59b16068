// Turns syntax whose columns have been resolved into an evaluator, by finding its functions and
// types.
#pragma once

#include "expr/bind/typing.hpp"
#include "expr/parse/syntax.hpp"

namespace swell::expr {

// Refuses an unknown function, which needs no schema and so can be done before any input is open.
// Throws QueryError.
void check_functions(const Syntax& syntax, const Origin& origin);

// The result views the text of `origin`, but not the syntax. Throws QueryError.
Operand compile(const Syntax& syntax, const Origin& origin);

}  // namespace swell::expr
