// The `aggregate` operator.
#include "operators/aggregate.hpp"

#include "data/suggestion.hpp"
#include "operators/state/timing.hpp"
#include "plan/clauses/aggregate_list.hpp"
#include "plan/clauses/grouping_clause.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

constexpr size_t start_column = 0;  // The column that holds a closed window's start.

// Makes the operator for whatever columns have been pruned from its input.
auto maker_of(AggregateSpec spec) {
  return [spec = std::move(spec)](const PortSchemas& schemas) {
    AggregateSpec own = spec;
    own.group_by.input = schemas.inputs[0];
    return make_aggregate(own);
  };
}

// The partial phase gives the keys and a saved state for each aggregate, once for each slice of
// time. The final phase merges those as it would add rows.
SplitBinding split(const AggregateSpec& whole, const Schema& closed, const Binding& binding) {
  Schema saved = closed;
  const size_t keys = whole.group_by.keys.size();
  const auto first_state = Windows::first_key_column + keys;
  for (size_t i = 0; i < whole.aggregates.size(); ++i)
    saved.fields[first_state + i] = {whole.aggregates[i].text(), TypeId::state};

  Schema between{{saved.fields.begin() + Windows::first_key_column, saved.fields.end()}};
  AggregateSpec partial{whole.group_by, whole.aggregates, {}, Phase::partial};
  for (size_t i = Windows::first_key_column; i < saved.fields.size(); ++i)
    partial.select.push_back(expr::BoundExpression::column(saved, i));
  if (whole.group_by.window.goes_by_time()) {
    between.hidden = {HiddenColumn::event_time};
    partial.select.push_back(expr::BoundExpression::column(saved, saved.fields.size()));
  }

  AggregateSpec final{
      {between, whole.group_by.window, {}, key_columns(whole.group_by.keys, whole.group_by.input)},
      whole.aggregates,
      whole.select,
      Phase::final};
  for (size_t i = 0; i < keys; ++i)
    final.group_by.keys.push_back(expr::BoundExpression::column(between, i));
  return {{{between, binding.outputs[late_port]}, maker_of(partial)},
          {{binding.outputs[0], between.visible()}, maker_of(final), {}, {final.group_by.keys}}};
}

void point_at(expr::Syntax& syntax, Text key, const Schema& closed, size_t column) {
  const bool has_string = key.find('\'') != key.npos;
  if (has_string ? syntax.text == key : expr::lower(syntax.text) == expr::lower(key)) {
    const Field& field = closed.fields[column];
    syntax = {expr::Syntax::Kind::column, syntax.text, field.name,
              expr::ColumnSlot{column, field.type}};
  }
  for (expr::Syntax& operand : syntax.operands) point_at(operand, key, closed, column);
}

// As in SQL, a key may be written again in `select`. An item that only repeats it adds nothing.
void refer_to_key(std::vector<Selected>& items, const expr::BoundExpression& key,
                  const Schema& closed, size_t column) {
  for (Selected& selected : items) {
    if (!key.as_column()) point_at(*selected.item.expression, key.text(), closed, column);
  }
  const std::string& name = closed.fields[column].name;
  std::erase_if(items, [&](const Selected& selected) {
    const auto& [syntax, alias] = selected.item;
    return syntax->kind == expr::Syntax::Kind::column &&
           expr::lower(syntax->name) == expr::lower(name) && alias.value_or(name) == name;
  });
}

class LogicalAggregate final : public LogicalOperator {
 public:
  LogicalAggregate(GroupingClause grouping, AggregateList list, BoundNames bounds)
      : grouping_(std::move(grouping)), list_(std::move(list)), bounds_(std::move(bounds)) {
    if (list_.items.empty() && grouping_.group_by.empty() && !grouping_.window.goes_by_time())
      throw QueryError(
          "select",
          "the result would have no columns; add an aggregate such as count(*), or a group_by");
  }

  OperatorTraits traits() const override {
    OperatorTraits traits = grouping_.traits();
    traits.needs_order |= list_.depends_on_order();
    // Sessions and count windows need to see each row of a group.
    const Window::Kind kind = grouping_.window.kind;
    traits.can_split = kind == Window::Kind::whole || kind == Window::Kind::time;
    return traits;
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    AggregateSpec spec{{input, grouping_.window, grouping_.group_by.bind_values(input)},
                       list_.bind_calls(input),
                       {}};
    Schema closed = bounds_and_keys(spec.group_by);
    const size_t named = closed.fields.size();
    std::vector<Selected> items = list_.items_over(spec.aggregates, closed);
    for (size_t i = 0; i < spec.group_by.keys.size(); ++i)
      refer_to_key(items, spec.group_by.keys[i], closed, Windows::first_key_column + i);

    SelectList list(closed);
    const size_t first = grouping_.window.goes_by_time() ? 0 : Windows::first_key_column;
    for (size_t i = first; i < named; ++i)
      list.pass(i, closed.fields[i], i < Windows::first_key_column ? "window" : "group_by");
    refuse_ungrouped_columns(items, closed);
    for (const Selected& selected : items) list.add(selected);
    for (const HiddenColumn role : grouping_.bind_window(input))
      list.pass_hidden(role,
                       role == HiddenColumn::window_start ? start_column : closed.fields.size());
    spec.select = list.columns();

    ColumnUse use;
    use.read(spec.group_by.keys);
    use.read(spec.aggregates);
    use.copy(input.fields.size(), late_port);
    Binding binding{{list.schema(), input.visible()}, maker_of(spec), use, {spec.group_by.keys}};
    if (traits().can_split)
      binding.split = std::make_shared<SplitBinding>(split(spec, closed, binding));
    return binding;
  }

 private:
  // The first columns of a closed window. Without a window of time the bounds have no names, which
  // leaves those free for keys, as when the results of windows are summed up.
  Schema bounds_and_keys(const GroupBy& group_by) const {
    const bool named = group_by.window.goes_by_time();
    Schema closed{{{named ? bounds_[0] : "", TypeId::timestamp},
                   {named ? bounds_[1] : "", TypeId::timestamp}},
                  false,
                  {HiddenColumn::event_time}};
    for (const KeyList::Bound& key : grouping_.group_by.bind(group_by.input))
      closed.fields.push_back(key.field);
    return closed;
  }

  static void refuse_ungrouped_columns(const std::vector<Selected>& items, const Schema& closed) {
    const expr::Scope scope(closed);
    for (const auto& [origin, item, path] : items) {
      expr::for_each_column(*item.expression, [&, &origin = origin](const expr::Syntax& column) {
        if (AggregateList::is_result(column) || (!column.name.empty() && scope.knows(column.name)))
          return;
        origin.refuse(
            column.text, quote(column.name) + " is outside any aggregate",
            "add it to group_by, or write such as first(" + std::string(column.text) + ")");
      });
    }
  }

  GroupingClause grouping_;
  AggregateList list_;
  BoundNames bounds_;
};

}  // namespace

LogicalOperatorPtr logical_aggregate(GroupingClause grouping, AggregateList list,
                                     BoundNames bounds) {
  return std::make_shared<LogicalAggregate>(std::move(grouping), std::move(list),
                                            std::move(bounds));
}

OperatorKind aggregate_operator() {
  return {"aggregate", "Gives a row for each window and group",
          Keys{input_key()} + GroupingClause::keys() +
              Keys{{"select", value::texts(), "Aggregates, and expressions around them"}},
          [](const Setting& op) {
            GroupingClause grouping(op);
            return logical_aggregate(
                std::move(grouping),
                AggregateList(parse_select(op["select"].texts(), op.externals())),
                {"window_start", "window_end"});
          }};
}

}  // namespace swell
