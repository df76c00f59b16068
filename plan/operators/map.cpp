// The `map` operator.
#include "operators/map.hpp"

#include "plan/clauses/select_list.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalMap final : public LogicalOperator {
 public:
  explicit LogicalMap(std::vector<Selected> items) : items_(std::move(items)) {
    check_functions(items_);
  }

  OperatorTraits traits() const override { return row_by_row_traits(); }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    SelectList list(input);
    const bool has_star = list.add(items_, input.fields.size());
    list.pass_all_hidden();
    ColumnUse use;
    use.select(list.columns());
    return {{list.schema(has_star && input.open)},
            [columns = list.columns()](const PortSchemas&) { return make_map(columns); },
            use};
  }

 private:
  std::vector<Selected> items_;
};

}  // namespace

LogicalOperatorPtr logical_map(std::vector<Selected> items) {
  return std::make_shared<LogicalMap>(std::move(items));
}

OperatorKind map_operator() {
  return {"map",
          "Chooses, renames and computes columns",
          {input_key(),
           {"select", value::some_texts(),
            "Each is `*`, or an expression with an optional `AS name`", required}},
          [](const Setting& op) {
            return logical_map(parse_select(op["select"].texts(), op.externals()));
          }};
}

}  // namespace swell
