#include "expr/bind/bound_aggregate.hpp"

#include "data/ascii.hpp"
#include "data/suggestion.hpp"
#include "expr/aggregates/distinct_rows.hpp"
#include "expr/aggregates/replay.hpp"
#include "expr/bind/overloads.hpp"

namespace swell {

using expr::BoundExpression;
using expr::Syntax;

BoundAggregate::BoundAggregate(const expr::Expression& call, const expr::Scope& scope,
                               expr::Upkeep upkeep)
    : text_(call.syntax.text) {
  const auto& [origin, syntax] = call;
  expr::CallSite site{.distinct = std::holds_alternative<bool>(syntax.value), .upkeep = upkeep};
  if (expr::functions().find(syntax.name)->has(expr::Function::depends_on_order))
    site.order.emplace();
  expr::Operands arguments;
  expr::BoundExpressions keys;
  for (const Syntax& operand : syntax.operands) {
    if (operand.kind == Syntax::Kind::filter) {
      filter_ = BoundExpression::condition({origin, operand.operands[0]}, scope);
    } else if (operand.kind != Syntax::Kind::ordering) {
      arguments.push_back(
          columns_.emplace_back(BoundExpression::value({origin, operand}, scope)).as_operand());
    } else {
      const BoundExpression& key =
          keys.emplace_back(BoundExpression::value({origin, operand.operands[0]}, scope));
      const auto is_key = [&](const BoundExpression& argument) {
        return expr::lower(argument.text()) == expr::lower(key.text());
      };
      if (site.distinct && std::ranges::none_of(columns_, is_key))
        origin.refuse(operand.text, quote(key.text()) + " is not an argument",
                      "with DISTINCT, ORDER BY takes only those");
      if (!site.order) site.order.emplace();
      site.order->push_back(
          {arguments.size() + keys.size() - 1, key.type(), std::get<SortOrder>(operand.value)});
    }
  }
  if (site.distinct && arguments.empty())
    origin.refuse(syntax.text, "DISTINCT has no argument",
                  "name a column, as in count(DISTINCT x)");

  const bool averages = syntax.name == "avg" || syntax.name == "mean" || syntax.name == "count";
  if (averages && syntax.operands.size() == 1 && columns_.size() == 1)
    averaged_column_ = columns_[0].as_column();
  // No function that sees to DISTINCT itself can give a row back.
  bool counts_rows = upkeep == expr::Upkeep::retracting && std::exchange(site.distinct, false);
  AccumulatorPtr blank =
      bind_aggregate(expr::Typing(origin), syntax.name, syntax.text, std::move(arguments), site);
  const size_t constants = columns_.size() - site.types.size();
  columns_.erase(columns_.end() - static_cast<ptrdiff_t>(constants), columns_.end());
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i] = columns_[i].as(site.types[i]);
  columns_.insert(columns_.end(), keys.begin(), keys.end());
  counts_rows |= upkeep == expr::Upkeep::running && std::exchange(site.distinct, false);
  if (site.order || site.distinct ||
      (upkeep == expr::Upkeep::retracting && !blank->can_retract())) {
    expr::Replay replay{site.types, site.order.value_or(std::vector<SortKey>()), site.distinct};
    for (SortKey& key : replay.order) key.column -= constants;
    blank = replaying(std::move(blank), std::move(replay));
  }
  if (counts_rows) {
    std::vector<DataType> types;
    types.reserve(columns_.size());
    for (const BoundExpression& column : columns_) types.push_back(column.type());
    blank = expr::of_distinct_rows(std::move(blank), std::move(types));
  }
  blank_ = std::move(blank);
}

std::string BoundAggregate::signature() const {
  std::string text = normalized_expression(text_);
  for (const BoundExpression& column : columns_)
    text += (&column == columns_.data() ? " of " : ", ") + name_of(column.type());
  return text;
}

expr::BoundExpressions arguments_of(const std::vector<BoundAggregate>& aggregates) {
  expr::BoundExpressions all;
  for (const BoundAggregate& aggregate : aggregates) {
    all.insert(all.end(), aggregate.columns_.begin(), aggregate.columns_.end());
    if (aggregate.filter_) all.push_back(*aggregate.filter_);
  }
  return all;
}

States make_states(const std::vector<BoundAggregate>& aggregates, size_t first_column) {
  States states;
  for (const BoundAggregate& each : aggregates) {
    states.push_back(
        each.blank_->clone(),
        {each.text_, first_column, each.columns_.size(),
         each.filter_ ? States::Filter::follows : States::Filter::none, each.signature()});
    first_column += each.columns_.size() + (each.filter_ ? 1 : 0);
  }
  return states;
}

}  // namespace swell
