// The nodes that compute an operand only for the rows that still need it, so that the others cannot
// fail in it. Operands already have the right types.
#pragma once

#include "expr/evaluate/evaluator.hpp"

namespace swell::expr {

EvaluatorPtr make_and(Evaluators terms);
EvaluatorPtr make_or(Evaluators terms);
// `results` has one more entry than `conditions`: that of ELSE.
EvaluatorPtr make_case(Evaluators conditions, Evaluators results);
EvaluatorPtr make_coalesce(Evaluators candidates);
// Null for each row on which `node` fails.
EvaluatorPtr make_try(EvaluatorPtr node);

}  // namespace swell::expr
