// A bound call of a window function, and the frame of rows that it sees.
#pragma once

#include <array>
#include <optional>

#include "expr/bind/bound_aggregate.hpp"

namespace swell {

struct FrameBound {
  enum class Kind {
    unbounded,
    rows,   // `offset` rows after the current one.
    peers,  // The rows that are ordered alike with the current one.
    time,   // `offset` nanoseconds after the current row's time.
    value,  // The rows whose key is `limit[0]`, as far as the current row's `limit[1]`.
  };

  Kind kind = Kind::unbounded;
  int64_t offset = 0;
  expr::BoundExpressions limit = {};
};

struct WindowCall {
  enum class Kind { row_number, rank, dense_rank, first_value, last_value, aggregate };

  Kind kind;
  // Its start and its end. `lag` and `lead` are the first value of a frame of one row.
  std::array<FrameBound, 2> frame = {};
  std::optional<expr::BoundExpression> value = {};
  std::optional<BoundAggregate> aggregate = {};

  DataType type() const {
    return value ? value->type() : aggregate ? aggregate->result_type() : TypeId::int64;
  }
  expr::BoundExpressions arguments() const {
    return value       ? expr::BoundExpressions{*value}
           : aggregate ? arguments_of({*aggregate})
                       : expr::BoundExpressions();
  }
};

}  // namespace swell
