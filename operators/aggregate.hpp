// Gives a row of aggregates for each window and group. Its second output is for late rows.
#pragma once

#include "expr/bind/bound_aggregate.hpp"
#include "operators/window/windowed.hpp"

namespace swell {

struct AggregateSpec {
  GroupBy group_by;
  // In the final phase their saved states follow the keys in the input, and their arguments only
  // say the types.
  std::vector<BoundAggregate> aggregates;
  // The output, from the columns of a closed window: see Windows.
  expr::BoundExpressions select;
  Phase phase = Phase::whole;
};

std::unique_ptr<Operator> make_aggregate(const AggregateSpec& spec);

}  // namespace swell
