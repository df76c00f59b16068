#include "operators/window/aggregate_list.hpp"

#include "data/error.hpp"
#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "expr/bind/binder.hpp"

namespace swell {
namespace {

using Kind = expr::Syntax::Kind;

// It ends the name of a result, so that no column of the user's is mistaken for one.
constexpr char result_mark = '\x1f';

}  // namespace

AggregateList::AggregateList(const std::vector<std::string>& select)
    : items_(expr::parse_select(select)) {
  for (auto& [origin, item] : items_) {
    if (!item.expression)
      throw QueryError(origin.key(), "found *, expected an aggregate such as count(*)");
    if (!item.alias && item.expression->kind != Kind::column) item.alias = item.expression->text;
    lift(*item.expression, origin);
    expr::check_functions(*item.expression, origin);
  }
}

bool AggregateList::is_result(const expr::Syntax& column) {
  return column.name.ends_with(result_mark);
}

void AggregateList::lift(expr::Syntax& syntax, const expr::Origin& origin) {
  if (syntax.kind != Kind::call || !expr::is_aggregate(syntax.name)) {
    for (expr::Syntax& operand : syntax.operands) lift(operand, origin);
    return;
  }
  const AggregateCall call{syntax.name, std::holds_alternative<bool>(syntax.value),
                           std::string(syntax.text)};
  if (syntax.operands.size() > 1 || (syntax.operands.empty() && call.function != "count"))
    origin.refuse(syntax.text, "wrong number of arguments to " + call.function, "expected one");
  if (call.distinct && call.function != "count")
    origin.refuse(syntax.text, "DISTINCT in " + call.function, "only count takes it");

  if (std::ranges::none_of(aggregates_,
                           [&](const Lifted& each) { return each.text == syntax.text; })) {
    if (aggregates_.size() == max_columns)
      origin.refuse(syntax.text, "too many aggregates",
                    "the limit is " + std::to_string(max_columns));
    Lifted& lifted = aggregates_.emplace_back(Lifted{origin, syntax.text, call, {}});
    if (!syntax.operands.empty())
      expr::check_functions(lifted.argument.emplace(std::move(syntax.operands[0])), origin);
  }
  syntax = {Kind::column, syntax.text, call.text + result_mark};
}

std::vector<DataType> AggregateList::project_arguments(expr::Projection& projection,
                                                       const expr::Scope& scope) const {
  std::vector<DataType> types;
  types.reserve(aggregates_.size());
  for (const Lifted& each : aggregates_)
    types.push_back(each.argument
                        ? expr::project(projection, *each.argument, each.origin, scope).type
                        : TypeId::null);
  return types;
}

States AggregateList::make_states(std::span<const DataType> types, size_t first_column) const {
  States states;
  for (const Lifted& each : aggregates_) {
    const DataType type = types[states.count()];
    auto accumulator = make_accumulator(
        each.call, each.argument ? std::optional(first_column++) : std::nullopt, type);
    if (!accumulator) {
      each.origin.refuse(each.text, each.call.function + " of " + std::string(name_of(type)),
                         "expected a number; convert it with CAST or TRY_CAST");
    }
    states.push_back(std::move(accumulator));
  }
  return states;
}

std::vector<Field> AggregateList::result_fields(const States& states) const {
  std::vector<Field> fields;
  fields.reserve(aggregates_.size());
  for (const Lifted& each : aggregates_)
    fields.push_back({each.call.text + result_mark, states[fields.size()].result_type()});
  return fields;
}

}  // namespace swell
