// The `top` operator.
#include "operators/top.hpp"

#include "operators/state/timing.hpp"
#include "plan/clauses/grouping_clause.hpp"
#include "plan/logical/event_time.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

namespace {

class LogicalTop final : public LogicalOperator {
 public:
  explicit LogicalTop(const Setting& op)
      : grouping_(op), by_(op["by"]), limit_(op["limit"].integer()) {}

  OperatorTraits traits() const override {
    OperatorTraits traits = grouping_.traits();
    traits.sorts = true;
    return traits;
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    const expr::BoundExpressions keys = grouping_.group_by.bind_values(input);
    const Ordering by = by_.bind_ordering(input, {.descending = true});
    const bool inherits_windows =
        grouping_.window.kind == Window::Kind::whole && input.find(HiddenColumn::window_start);
    const Schema output{input.fields, input.open,
                        inherits_windows ? input.hidden : grouping_.bind_window(input)};
    ColumnUse use;
    use.read(by.values);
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
  KeyList by_;
  uint64_t limit_;
};

}  // namespace

OperatorKind top_operator() {
  return {"top", "Keeps the greatest or least rows of each window and group",
          Keys{input_key(),
               {"by", value::some_texts(),
                "Columns or expressions to rank by; each is DESC unless it says ASC", required},
               {"limit", value::integer(1, UINT32_MAX), "The last rank that is kept", required}} +
              GroupingClause::keys(),
          construct<LogicalTop>};
}

}  // namespace swell
