// The `top` operator.
#include "operators/top.hpp"

#include "operators/state/timing.hpp"
#include "plan/clauses/grouping_clause.hpp"
#include "plan/logical/expressions.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

namespace {

class LogicalTop final : public LogicalOperator {
 public:
  explicit LogicalTop(const Setting& op)
      : grouping_(op), by_(read_column_names(op["by"])), limit_(op["limit"].integer()) {}

  OperatorTraits traits() const override { return grouping_.traits(); }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    const expr::BoundExpressions keys = grouping_.bind_keys(input);
    const std::vector<size_t> by = expr::Scope(input).resolve_all(by_);
    const bool inherits_windows =
        grouping_.window.kind == Window::Kind::whole && input.find(HiddenColumn::window_start);
    const Schema output{input.fields, input.open,
                        inherits_windows ? input.hidden : grouping_.bind_window(input)};
    ColumnUse use{.reads = by};
    use.read(keys);
    use.copy(input.fields.size(), 0);
    use.copy(input.fields.size(), late_port);
    const auto make = [=, window = grouping_.window, limit = limit_](const PortSchemas& schemas) {
      return make_top(
          {{schemas.inputs[0], window, keys}, inherits_windows, by, limit, schemas.outputs[0]});
    };
    return {{output, input.visible()}, make, use, {keys}};
  }

 private:
  GroupingClause grouping_;
  std::vector<expr::Expression> by_;
  uint64_t limit_;
};

}  // namespace

OperatorKind top_operator() {
  return {"top", "Keeps the greatest rows of each window and group",
          Keys{input_key(),
               {"by", value::some_texts(), "The columns to rank by", required},
               {"limit", value::integer(1, UINT32_MAX), "The last rank that is kept", required}} +
              GroupingClause::keys(),
          construct<LogicalTop>};
}

}  // namespace swell
