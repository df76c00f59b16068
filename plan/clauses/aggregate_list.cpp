#include "plan/clauses/aggregate_list.hpp"

#include <algorithm>

#include "data/limits.hpp"
#include "expr/bind/compiler.hpp"

namespace swell {

AggregateList::AggregateList(const std::vector<std::string>& select) : items(parse_select(select)) {
  for (auto& [origin, item] : items) {
    if (!item.expression)
      throw QueryError(origin.key(), "found *, expected an aggregate such as count(*)");
    if (!item.alias && item.expression->kind != expr::Syntax::Kind::column)
      item.alias = item.expression->text;
    lift(*item.expression, origin);
    expr::check_functions(*item.expression, origin);
  }
}

void AggregateList::lift(expr::Syntax& syntax, const expr::Origin& origin) {
  if (syntax.kind != expr::Syntax::Kind::call || !expr::is_aggregate(syntax.name)) {
    for (expr::Syntax& operand : syntax.operands) lift(operand, origin);
    return;
  }
  const AggregateCall call{syntax.name, std::holds_alternative<bool>(syntax.value),
                           std::string(syntax.text)};
  if (syntax.operands.size() > 1 || (syntax.operands.empty() && call.function != "count"))
    origin.refuse(syntax.text, "wrong number of arguments to " + call.function, "expected one");
  if (call.distinct && call.function != "count")
    origin.refuse(syntax.text, "DISTINCT in " + call.function, "only count takes it");

  const int64_t index = std::ranges::find(calls, syntax.text, &Call::text) - calls.begin();
  if (index == std::ssize(calls)) {
    if (calls.size() == max_columns)
      origin.refuse(syntax.text, "too many aggregates",
                    "the limit is " + std::to_string(max_columns));
    Call& added = calls.emplace_back(Call{origin, syntax.text, call, {}});
    if (!syntax.operands.empty())
      expr::check_functions(added.argument.emplace(std::move(syntax.operands[0])), origin);
  }
  syntax = {expr::Syntax::Kind::column, syntax.text, {}, index};
}

bool AggregateList::depends_on_order() const {
  return std::ranges::any_of(calls, [](const Call& each) { return each.call.depends_on_order(); });
}

std::vector<BoundAggregate> AggregateList::bind_calls(const Schema& input) const {
  const expr::Scope scope(input);
  std::vector<BoundAggregate> bound;
  for (const auto& [origin, text, call, argument] : calls) {
    bound.push_back({call, {}});
    if (argument) bound.back().argument = expr::BoundExpression::value({origin, *argument}, scope);
    if (result_type_of(bound.back())) continue;
    origin.refuse(text,
                  call.function + " of " + std::string(name_of(bound.back().argument->type())),
                  "expected a number; convert it with CAST or TRY_CAST");
  }
  return bound;
}

std::vector<Selected> AggregateList::items_over(const std::vector<BoundAggregate>& bound,
                                                Schema& results) const {
  const size_t first = results.fields.size();
  for (const BoundAggregate& aggregate : bound)
    results.fields.push_back({"", *result_type_of(aggregate)});
  std::vector<Selected> pointing = items;
  for (Selected& selected : pointing) {
    expr::for_each_column(*selected.item.expression, [&](expr::Syntax& column) {
      if (!is_result(column)) return;
      const size_t field = first + static_cast<size_t>(std::get<int64_t>(column.value));
      column.value = expr::ColumnSlot{field, results.fields[field].type};
    });
  }
  return pointing;
}

}  // namespace swell
