// DISTINCT for an aggregate whose results are asked for again and again. It counts the copies of
// each row, and the aggregate is given only the first to come and the last to go.
#pragma once

#include <vector>

#include "expr/aggregates/accumulator.hpp"

namespace swell::expr {

// `columns` are those that `blank` reads. The result can retract if `blank` can.
AccumulatorPtr of_distinct_rows(AccumulatorPtr blank, std::vector<DataType> columns);

}  // namespace swell::expr
