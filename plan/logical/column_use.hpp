// What a bound operator does with the fields of its inputs, from which the planner works out the
// columns that nothing needs. Those fields are numbered through all the inputs in turn. A number
// past the last of them stands for a hidden column, and is ignored: those are never pruned.
#pragma once

#include <vector>

#include "data/error.hpp"
#include "engine/graph/operator.hpp"
#include "expr/bind/bound_aggregate.hpp"

namespace swell {

struct ColumnUse {
  // An output field that repeats an input field. That is needed only if the output field is.
  struct Copy {
    size_t from;
    Port output;
    size_t to;
  };
  // A field of the first output that cannot be made, which matters only if something reads it.
  struct Refusal {
    size_t field;
    QueryError error;
  };

  std::vector<size_t> reads = {};
  // Fields that are read as well, but only in ways that suit any type of number.
  std::vector<size_t> compares = {};
  std::vector<size_t> averages = {};
  std::vector<Copy> copies = {};
  std::vector<Refusal> refusals = {};

  // `first` is the number of the first field of the schema that the expression was bound to.
  void read(const expr::BoundExpression& expression, size_t first = 0) {
    for (const size_t column : expression.columns()) compares.push_back(first + column);
    for (const size_t column : expression.computed_columns()) reads.push_back(first + column);
  }

  void read(const expr::BoundExpressions& expressions, size_t first = 0) {
    for (const expr::BoundExpression& expression : expressions) read(expression, first);
  }

  void read(const std::vector<BoundAggregate>& aggregates) {
    for (const BoundAggregate& aggregate : aggregates) {
      const auto column = aggregate.averaged_column();
      column ? averages.push_back(*column) : read(arguments_of({aggregate}));
    }
  }

  // The output starts with the first `count` input fields.
  void copy(size_t count, Port output) {
    for (size_t field = 0; field < count; ++field) copies.push_back({field, output, field});
  }

  // The first output has these columns. One that is computed is computed even if nothing needs it,
  // since it may fail.
  void select(const expr::BoundExpressions& columns) {
    for (size_t to = 0; to < columns.size(); ++to) {
      const auto from = columns[to].as_column();
      from ? copies.push_back({*from, 0, to}) : read(columns[to]);
    }
  }
};

}  // namespace swell
