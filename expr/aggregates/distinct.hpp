// The aggregates that keep each different value once.
#pragma once

#include "expr/aggregates/accumulator.hpp"

namespace swell::expr {

AccumulatorPtr count_distinct(DataType type);
// The commonest value, and of several the one that came first.
AccumulatorPtr find_mode(DataType type);

}  // namespace swell::expr
