// The `top` operator.
#include "operators/top.hpp"

#include "operators/state/timing.hpp"
#include "plan/clauses/grouping_clause.hpp"
#include "plan/logical/event_time.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalTop final : public LogicalOperator {
 public:
  LogicalTop(GroupingClause grouping, KeyList by, TopRows rows)
      : grouping_(std::move(grouping)), by_(std::move(by)), rows_(std::move(rows)) {}

  OperatorTraits traits() const override {
    OperatorTraits traits = grouping_.traits();
    traits.sorts = true;
    return traits;
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    const expr::BoundExpressions keys = grouping_.group_by.bind_values(input);
    const Ordering by = by_.bind_ordering(input, {.descending = true});
    const bool inherits_windows = rows_.inherits_windows &&
                                  grouping_.window.kind == Window::Kind::whole &&
                                  input.find(HiddenColumn::window_start);
    Schema output{input.fields, input.open,
                  inherits_windows ? input.hidden : grouping_.bind_window(input)};
    if (rows_.rank) output.fields.push_back({*rows_.rank, TypeId::int64});
    ColumnUse use;
    use.read(by.values);
    use.read(keys);
    use.copy(input.fields.size(), 0);
    use.copy(input.fields.size(), late_port);
    const auto make = [=, window = grouping_.window, rows = rows_](const PortSchemas& schemas) {
      return make_top({{schemas.inputs[0], window, keys},
                       inherits_windows,
                       by,
                       rows.limit,
                       rows.keeps_ties,
                       schemas.outputs[0]});
    };
    return {{output, input.visible()}, make, use, {keys}};
  }

 private:
  GroupingClause grouping_;
  KeyList by_;
  TopRows rows_;
};

}  // namespace

LogicalOperatorPtr logical_top(GroupingClause grouping, KeyList by, TopRows rows) {
  return std::make_shared<LogicalTop>(std::move(grouping), std::move(by), std::move(rows));
}

OperatorKind top_operator() {
  return {"top", "Keeps the greatest or least rows of each window and group",
          Keys{input_key(),
               {"by", value::some_texts(),
                "Columns or expressions to rank by; each is DESC unless it says ASC", required},
               {"limit", value::integer(1, UINT32_MAX), "The last rank that is kept", required}} +
              GroupingClause::keys(),
          [](const Setting& op) {
            return logical_top(GroupingClause(op), KeyList(op["by"]),
                               {.limit = op["limit"].integer(), .inherits_windows = true});
          }};
}

}  // namespace swell
