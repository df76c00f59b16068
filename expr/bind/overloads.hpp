// Chooses the overload of a function, operator or aggregate that needs the fewest conversions.
#pragma once

#include "expr/aggregates/accumulator.hpp"
#include "expr/bind/typing.hpp"
#include "expr/functions/function.hpp"

namespace swell::expr {

// `name` is in the registry, and `text` is the whole call. Both throw QueryError.

EvaluatorPtr bind_call(const Typing& typing, Text name, Text text, Operands arguments);

struct AggregateOverload {
  std::unique_ptr<Accumulator> blank;
  std::vector<DataType> types;  // That the arguments are to be converted to.
};
AggregateOverload bind_aggregate(const Typing& typing, Text name, Text text, Operands arguments);

}  // namespace swell::expr
