// The `filter` operator.
#include "operators/filter.hpp"

#include "plan/logical/expressions.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalFilter final : public LogicalOperator {
 public:
  explicit LogicalFilter(expr::Expression where) : where_(std::move(where)) {}

  OperatorTraits traits() const override { return row_by_row_traits(); }

  Binding bind(std::span<const Schema> inputs) const override {
    const auto where = expr::BoundExpression::condition(where_, expr::Scope(inputs[0]));
    ColumnUse use;
    use.read(where);
    use.copy(inputs[0].fields.size(), 0);
    return {.outputs = {inputs[0]},
            .make = [where](const PortSchemas&) { return make_filter(where); },
            .use = use,
            .condition = where};
  }

 private:
  expr::Expression where_;
};

}  // namespace

LogicalOperatorPtr logical_filter(expr::Expression where) {
  return std::make_shared<LogicalFilter>(std::move(where));
}

OperatorKind filter_operator() {
  return {"filter",
          "Keeps the rows where a condition is true",
          {input_key(), {"where", value::text(), "The condition", required}},
          [](const Setting& op) { return logical_filter(read_expression(op["where"], "where")); }};
}

}  // namespace swell
