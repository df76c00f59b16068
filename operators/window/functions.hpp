// The aggregate functions.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/bind/bound_expression.hpp"
#include "expr/aggregates/accumulator.hpp"

namespace swell {

struct AggregateCall {
  std::string function;  // One that expr::is_aggregate() knows.
  bool distinct = false;
  std::string text = {};  // As written, for messages.

  // The result depends on the order in which rows of equal time arrive.
  bool depends_on_order() const { return function == "first" || function == "last"; }
};

struct BoundAggregate {
  AggregateCall call;
  std::optional<expr::BoundExpression> argument;  // count(*) has none.
};

// Nothing if the function does not take the type of the argument.
std::optional<DataType> result_type_of(const BoundAggregate& aggregate);

// The arguments of those aggregates that have one.
expr::BoundExpressions arguments_of(const std::vector<BoundAggregate>& aggregates);

// For batches in which arguments_of() start at `first_column`.
States make_states(const std::vector<BoundAggregate>& aggregates, size_t first_column);

}  // namespace swell
