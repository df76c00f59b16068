// A call of an aggregate whose arguments, ORDER BY and FILTER have been bound. It is immutable.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "expr/aggregates/states.hpp"
#include "expr/bind/bound_expression.hpp"
#include "expr/functions/function.hpp"

namespace swell {

class BoundAggregate {
 public:
  // Throws QueryError.
  BoundAggregate(const expr::Expression& call, const expr::Scope& scope,
                 expr::Upkeep upkeep = expr::Upkeep::once);

  // Its argument, if that is a column which it only counts or averages.
  std::optional<size_t> averaged_column() const { return averaged_column_; }

  const std::string& text() const { return text_; }
  // Its text however it is spaced, and the types that it reads.
  std::string signature() const;
  DataType result_type() const { return blank_->result_type(); }

  // What the aggregates read, one after another: arguments, keys of ORDER BY, and any FILTER.
  friend expr::BoundExpressions arguments_of(const std::vector<BoundAggregate>& aggregates);
  // For batches in which arguments_of() start at `first_column`.
  friend States make_states(const std::vector<BoundAggregate>& aggregates, size_t first_column);

 private:
  std::string text_;
  expr::BoundExpressions columns_;
  std::optional<expr::BoundExpression> filter_;
  std::optional<size_t> averaged_column_;
  std::shared_ptr<const Accumulator> blank_;
};

expr::BoundExpressions arguments_of(const std::vector<BoundAggregate>& aggregates);
States make_states(const std::vector<BoundAggregate>& aggregates, size_t first_column);

}  // namespace swell
