// The `asof` operator.
#include "operators/asof.hpp"

#include "plan/clauses/join_clause.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalAsOf final : public LogicalOperator {
 public:
  LogicalAsOf(JoinClause on, JoinKind kind, bool strict, std::vector<Selected> items)
      : on_(std::move(on)), kind_(kind), strict_(strict), items_(std::move(items)) {}

  OperatorTraits traits() const override {
    OperatorTraits traits = on_.stream_traits();
    traits.needs_order = true;
    traits.order = OperatorTraits::Order::by_time;
    return traits;
  }

  Binding bind(std::span<const Schema> inputs) const override {
    require_times_of_both(inputs);
    Sides sides(inputs);
    SelectList list(sides.both());
    sides.select(items_, list, kind_);
    list.pass_all_hidden();
    BoundJoin join = on_.bind_streams(inputs, sides);
    if (join.pairing.rest) {
      throw QueryError("on",
                       "an as-of join takes only equalities between its two sides, joined by AND; "
                       "it compares their event times by itself, and any other condition goes in "
                       "a filter");
    }
    join.use.select(list.columns());
    const auto make = [join, is_left = kind_ == JoinKind::left, strict = strict_,
                       select = list.columns()](const PortSchemas& schemas) {
      return make_asof({join.pairing_for(schemas), is_left, strict, select, late_columns(schemas)});
    };
    return join.with_late_output(list.schema(sides.both().open), sides, make);
  }

 private:
  JoinClause on_;
  JoinKind kind_;
  bool strict_;
  std::vector<Selected> items_;
};

}  // namespace

LogicalOperatorPtr logical_asof(JoinClause on, JoinKind kind, bool strict,
                                std::vector<Selected> items) {
  return std::make_shared<LogicalAsOf>(std::move(on), kind, strict, std::move(items));
}

OperatorKind asof_operator() {
  return {"asof", "Pairs each left row with the latest right row that is no later",
          two_input_keys() +
              Keys{{"on", value::text(), "Equalities between the two sides"},
                   join_kind_key({"inner", "left"}),
                   {"strict", value::boolean(),
                    "Takes only right rows that are earlier, and not those of the same time"},
                   {"select", value::some_texts(), "The columns of a pair; without it, all"}},
          [](const Setting& op) {
            JoinClause on(op);
            return logical_asof(std::move(on), read_join_kind(op), op["strict"].is_true(),
                                parse_pair_select(op["select"].texts(), op.externals()));
          }};
}

}  // namespace swell
