// The `join` operator.
#include "operators/join.hpp"

#include "plan/clauses/join_clause.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

namespace {

class LogicalJoin final : public LogicalOperator {
 public:
  explicit LogicalJoin(const Setting& op)
      : on_(op), is_left_(is_left_join(op)), items_(parse_pair_select(op["select"].texts())) {}

  OperatorTraits traits() const override { return on_.timed_traits(); }

  Binding bind(std::span<const Schema> inputs) const override {
    Sides sides(inputs);
    const Schema& pairs = sides.both();
    SelectList list(pairs);
    sides.select(items_, list);
    BoundJoin join = on_.bind(inputs, sides);
    list.pass_hidden(HiddenColumn::event_time, *pairs.find(HiddenColumn::event_time));
    join.use.select(list.columns());
    const auto make = [join, is_left = is_left_,
                       select = list.columns()](const PortSchemas& schemas) {
      return make_join({join.pairing_for(schemas), is_left, select, late_columns(schemas)});
    };
    return {{list.schema(pairs.open), {sides.starred(), pairs.open}},
            make,
            join.use,
            {join.pairing.keys.begin(), join.pairing.keys.end()}};
  }

 private:
  JoinClause on_;
  bool is_left_;
  std::vector<Selected> items_;
};

}  // namespace

OperatorKind join_operator() {
  return {"join", "Pairs the rows of two streams that are near in time",
          two_input_keys() +
              Keys{{"on", value::text(), "The condition that a pair meets", required},
                   within_key(),
                   join_kind_key(),
                   {"select", value::some_texts(), "The columns of a pair; without it, all"}},
          construct<LogicalJoin>};
}

}  // namespace swell
