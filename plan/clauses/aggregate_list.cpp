#include "plan/clauses/aggregate_list.hpp"

#include <algorithm>

#include "data/limits.hpp"
#include "expr/bind/compiler.hpp"
#include "expr/functions/function.hpp"

namespace swell {

AggregateList::AggregateList(std::vector<Selected> select) : items(std::move(select)) {
  for (auto& [origin, item, path] : items) {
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
  const Text text = syntax.text;
  const auto is_it = [&](const expr::Expression& call) { return is_same(call.syntax, syntax); };
  const int64_t index = std::ranges::find_if(calls, is_it) - calls.begin();
  if (index == std::ssize(calls)) {
    if (calls.size() == max_columns)
      origin.refuse(text, "too many aggregates", "the limit is " + std::to_string(max_columns));
    for (const expr::Syntax& operand : syntax.operands) expr::check_functions(operand, origin);
    calls.push_back({origin, std::move(syntax)});
  }
  syntax = {expr::Syntax::Kind::column, text, {}, index};
}

bool AggregateList::depends_on_order() const {
  return std::ranges::any_of(calls, [](const expr::Expression& call) {
    return expr::functions().find(call.syntax.name)->has(expr::Function::depends_on_order);
  });
}

std::vector<BoundAggregate> AggregateList::bind_calls(const Schema& input,
                                                      expr::Upkeep upkeep) const {
  const expr::Scope scope(input);
  std::vector<BoundAggregate> bound;
  bound.reserve(calls.size());
  for (const expr::Expression& call : calls) bound.emplace_back(call, scope, upkeep);
  return bound;
}

std::vector<Selected> AggregateList::items_over(const std::vector<BoundAggregate>& bound,
                                                Schema& results) const {
  std::vector<DataType> types;
  types.reserve(bound.size());
  for (const BoundAggregate& aggregate : bound) types.push_back(aggregate.result_type());
  return point_at_results(items, types, results);
}

std::vector<Selected> point_at_results(std::vector<Selected> items, std::span<const DataType> types,
                                       Schema& results) {
  const size_t first = results.fields.size();
  for (const DataType type : types) results.fields.push_back({"", type});
  for (Selected& selected : items) {
    if (!selected.item.expression) continue;
    expr::for_each_column(*selected.item.expression, [&](expr::Syntax& column) {
      if (!AggregateList::is_result(column)) return;
      const size_t field = first + static_cast<size_t>(std::get<int64_t>(column.value));
      column.value = expr::ColumnSlot{field, results.fields[field].type};
    });
  }
  return items;
}

}  // namespace swell
