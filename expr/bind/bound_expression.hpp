// An expression whose columns are indexes and whose types have been checked. It is immutable and
// cheap to copy. Each copy of an operator compiles its own evaluator from it, since an evaluator
// has state.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/bind/scope.hpp"
#include "expr/bind/typing.hpp"
#include "expr/parse/syntax.hpp"

namespace swell::expr {

struct ColumnBound;

class BoundExpression {
 public:
  // These throw QueryError. A condition is of TypeId::boolean.
  static BoundExpression value(Expression expression, const Scope& scope);
  static BoundExpression condition(Expression expression, const Scope& scope);
  // The operands of an equality, each in its own scope, converted to one type.
  static std::array<BoundExpression, 2> comparable(std::array<Expression, 2> operands,
                                                   std::array<const Scope*, 2> scopes);

  // A column of `schema`, which may be a hidden one.
  static BoundExpression column(const Schema& schema, size_t index);
  // A column as a type that is wider(). A value that would change makes a bad row.
  static BoundExpression widened(const Schema& schema, size_t index, DataType to);
  static BoundExpression null(DataType type);

  // For a value() that is an argument: to choose an overload, and then to fit its parameter.
  Operand as_operand() const;
  BoundExpression as(DataType type) const;

  // For a value() that is a source's time. See read_in_zone().
  BoundExpression in_zone(const std::string& zone) const;

  DataType type() const { return bound_->type; }
  // The expression as it was written.
  Text text() const { return bound_->expression.syntax.text; }
  // The column's place, if the expression is no more than a column.
  std::optional<size_t> as_column() const;
  // Every column that the expression reads.
  std::vector<size_t> columns() const;
  // The columns that the expression uses other than to compare with numbers or to test for null.
  std::vector<size_t> computed_columns() const;

  // For a condition: some bounds on columns, which every row that meets the condition also meets.
  std::vector<ColumnBound> bounds() const;

  // The result views this expression's text, so some copy of this must outlive it.
  EvaluatorPtr compile() const;

 private:
  // How the value of the syntax becomes one of the expression's type.
  enum class Conversion { implicit, to_compare, exact };

  struct Parts {
    Expression expression;
    DataType type;
    Conversion conversion;
  };

  BoundExpression(Expression expression, DataType type, Conversion how = Conversion::implicit)
      : bound_(std::make_shared<Parts>(Parts{std::move(expression), type, how})) {}

  std::shared_ptr<const Parts> bound_;
};

// A comparison of one column with a constant.
struct ColumnBound {
  size_t column;
  bool is_lower;  // It holds for all values above one that it holds for, and else for all below.
  BoundExpression condition;
};

using BoundExpressions = std::vector<BoundExpression>;

std::vector<Layout> layouts_of(const BoundExpressions& values);

}  // namespace swell::expr
