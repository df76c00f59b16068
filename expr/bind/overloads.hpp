// Chooses the overload of a function, operator or aggregate that needs the fewest conversions.
#pragma once

#include "expr/aggregates/accumulator.hpp"
#include "expr/bind/typing.hpp"
#include "expr/functions/function.hpp"

namespace swell::expr {

// `name` is in the registry, and `text` is the whole call. Both throw QueryError.

EvaluatorPtr bind_call(const Typing& typing, Text name, Text text, Operands arguments);

// `site` comes with the aggregate's DISTINCT and order, and is left as its overload leaves it.
AccumulatorPtr bind_aggregate(const Typing& typing, Text name, Text text, Operands arguments,
                              CallSite& site);

}  // namespace swell::expr
