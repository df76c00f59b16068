// An aggregate that keeps its values in order, so that taking one, giving one back and finding the
// one of any rank each cost the logarithm of their number.
#pragma once

#include <functional>
#include <vector>

#include "data/keys.hpp"
#include "expr/aggregates/accumulator.hpp"

namespace swell::expr {

// Is given how many values there are, and each by its rank from 0. A value lasts until the next
// call, and so does the result.
using FromRanks = std::function<Datum(size_t count, const std::function<Datum(size_t)>& value_at)>;

// The value is the first argument, and a row with any null argument is skipped.
AccumulatorPtr of_ranked_values(std::vector<DataType> arguments, std::vector<SortKey> order,
                                DataType result, FromRanks finish);

}  // namespace swell::expr
