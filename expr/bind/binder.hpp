// Turns syntax into nodes that can be evaluated, by finding its columns, functions and types.
#pragma once

#include "expr/bind/scope.hpp"
#include "expr/evaluate/evaluator.hpp"
#include "expr/parse/origin.hpp"
#include "expr/parse/syntax.hpp"

namespace swell::expr {

// Each throws QueryError. A node views the text of `origin`, but not the syntax or the scope.

// Refuses an unknown function, which needs no schema and so can be done before any input is open.
void check_functions(const Syntax& syntax, const Origin& origin);

EvaluatorPtr bind_value(const Syntax& syntax, const Origin& origin, const Scope& scope);
// The result is of TypeId::boolean.
EvaluatorPtr bind_condition(const Syntax& syntax, const Origin& origin, const Scope& scope);

}  // namespace swell::expr
