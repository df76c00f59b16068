// Gives any aggregate ORDER BY, DISTINCT or retraction. The rows of each group are kept, and are
// added to the aggregate only when its results are asked for.
#pragma once

#include <vector>

#include "data/keys.hpp"
#include "expr/aggregates/accumulator.hpp"

namespace swell::expr {

struct Replay {
  std::vector<DataType> columns;  // The types of the columns that the aggregate reads.
  // The rows are added in this order, and then by time and arrival. Distinct rows are added in this
  // order, and then by their values.
  std::vector<SortKey> order = {};
  bool distinct = false;
};

// The result can retract, unless it is distinct.
AccumulatorPtr replaying(AccumulatorPtr blank, Replay replay);

}  // namespace swell::expr
