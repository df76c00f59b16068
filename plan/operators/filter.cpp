// The `filter` operator.
#include "operators/filter.hpp"

#include "plan/logical/expressions.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

namespace {

class LogicalFilter final : public LogicalOperator {
 public:
  explicit LogicalFilter(const Setting& op) : where_(read_expression(op["where"], "where")) {}

  OperatorTraits traits() const override { return {.partitioning = Partitioning::any}; }

  Binding bind(std::span<const Schema> inputs) const override {
    const auto where = expr::BoundExpression::condition(where_, expr::Scope(inputs[0]));
    ColumnUse use;
    use.read(where);
    use.copy(inputs[0].fields.size(), 0);
    return {{inputs[0]}, [where](const PortSchemas&) { return make_filter(where); }, use};
  }

 private:
  expr::Expression where_;
};

}  // namespace

OperatorKind filter_operator() {
  return {"filter",
          "Keeps the rows where a condition is true",
          {input_key(), {"where", value::text(), "The condition", required}},
          construct<LogicalFilter>};
}

}  // namespace swell
