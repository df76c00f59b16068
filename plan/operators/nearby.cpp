// The `nearby` operator.
#include "operators/nearby.hpp"

#include "data/suggestion.hpp"
#include "plan/clauses/aggregate_list.hpp"
#include "plan/clauses/join_clause.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

namespace {

// Around the aggregates, a bare name that both sides have is the left side's.
void qualify_around_aggregates(Selected& selected, Sides& sides) {
  auto& [expression, alias] = selected.item;
  if (!alias) alias = expression->name;
  expr::for_each_column(*expression, [&](expr::Syntax& column) {
    if (AggregateList::is_result(column)) return;
    sides.qualify_column(column, selected.origin, left_side);
    if (side_named_in(column.name) == left_side) return;
    selected.origin.refuse(column.text, quote(column.name) + " is outside any aggregate",
                           "write such as last(" + std::string(column.text) + ")");
  });
}

class LogicalNearby final : public LogicalOperator {
 public:
  explicit LogicalNearby(const Setting& op)
      : on_(op), list_(parse_select(op["select"].texts(), op.externals())) {}

  OperatorTraits traits() const override {
    OperatorTraits traits = on_.stream_traits();
    traits.needs_order = list_.depends_on_order();
    traits.order = OperatorTraits::Order::by_time;
    return traits;
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& left = inputs[left_side];
    Sides sides(inputs);
    sides.need_all_of(left_side);
    AggregateList qualified = list_;
    for (auto& [origin, call] : qualified.calls) sides.qualify(call, origin, right_side);
    const std::vector<BoundAggregate> aggregates = qualified.bind_calls(sides.both());

    Schema results{sides.of(left_side).fields, left.open, {HiddenColumn::event_time}};
    std::vector<Selected> items = qualified.items_over(aggregates, results);
    SelectList list(results);
    for (size_t i = 0; i < left.fields.size(); ++i) list.pass(i, left.fields[i], "left");
    for (Selected& selected : items) {
      qualify_around_aggregates(selected, sides);
      list.add(selected);
    }
    list.pass_all_hidden();

    BoundJoin join = on_.bind_streams(inputs, sides);
    join.use.read(aggregates);
    join.use.copy(left.fields.size(), 0);
    for (const expr::BoundExpression& item :
         std::span(list.columns()).subspan(left.fields.size())) {
      std::ranges::copy_if(item.columns(), std::back_inserter(join.use.reads),
                           [&](size_t column) { return column < left.fields.size(); });
    }
    const auto make = [join, aggregates, select = list.columns()](const PortSchemas& schemas) {
      return make_nearby({join.pairing_for(schemas), aggregates, select, late_columns(schemas)});
    };
    return join.with_late_output(list.schema(left.open), sides, make);
  }

 private:
  JoinClause on_;
  AggregateList list_;
};

}  // namespace

OperatorKind nearby_operator() {
  Key within = within_key();
  within.required = true;
  return {"nearby", "Follows each left row with aggregates of the right rows near it",
          two_input_keys() +
              Keys{{"on", value::text(), "A condition that the right rows must also meet"},
                   within,
                   {"select", value::some_texts(), "Aggregates, and expressions around them",
                    required}},
          construct<LogicalNearby>};
}

}  // namespace swell
