// The `join` operator.
#include "operators/join.hpp"

#include "plan/clauses/join_clause.hpp"
#include "plan/clauses/window_clause.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalJoin final : public LogicalOperator {
 public:
  LogicalJoin(JoinClause on, JoinKind kind, std::vector<Selected> items)
      : on_(std::move(on)), kind_(kind), items_(std::move(items)) {}

  OperatorTraits traits() const override {
    OperatorTraits traits = on_.stream_traits();
    if (!on_.has_reach()) traits.needs_an_end = "give it `within` or a `window`";
    return traits;
  }

  Binding bind(std::span<const Schema> given) const override {
    const std::array untimed{given[left_side].visible(), given[right_side].visible()};
    const std::span<const Schema> inputs = on_.has_reach() ? given : untimed;
    Sides sides(inputs);
    const Schema& pairs = sides.both();
    SelectList list(pairs);
    sides.select(items_, list, kind_);
    BoundJoin join = on_.bind_streams(inputs, sides);
    if (const auto time = pairs.find(HiddenColumn::event_time))
      list.pass_hidden(HiddenColumn::event_time, *time);
    join.use.select(list.columns());
    const auto make = [join, kind = kind_, select = list.columns()](const PortSchemas& schemas) {
      return make_join({join.pairing_for(schemas), kind, select, late_columns(schemas)});
    };
    return join.with_late_output(list.schema(pairs.open), sides, make);
  }

 private:
  JoinClause on_;
  JoinKind kind_;
  std::vector<Selected> items_;
};

}  // namespace

LogicalOperatorPtr logical_join(JoinClause on, JoinKind kind, std::vector<Selected> items) {
  return std::make_shared<LogicalJoin>(std::move(on), kind, std::move(items));
}

OperatorKind join_operator() {
  return {"join", "Pairs the rows of two streams",
          two_input_keys() +
              Keys{{"on", value::text(), "The condition that a pair meets", required},
                   within_key(),
                   {"window", window_type(),
                    "In place of `within`: both rows are in one tumbling window"},
                   join_kind_key({"inner", "left", "right", "full", "semi", "anti"}),
                   {"select", value::some_texts(), "The columns of a pair; without it, all"}},
          [](const Setting& op) {
            JoinClause on(op);
            return logical_join(std::move(on), read_join_kind(op),
                                parse_pair_select(op["select"].texts(), op.externals()));
          }};
}

}  // namespace swell
