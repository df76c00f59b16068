#include "operators/match/join_condition.hpp"

#include <set>

#include "expr/bind/binder.hpp"
#include "expr/bind/typing.hpp"

namespace swell {
namespace {

using expr::Syntax;

void flatten(Syntax syntax, std::vector<Syntax>& terms) {
  if (syntax.kind != Syntax::Kind::conjunction) return terms.push_back(std::move(syntax));
  for (Syntax& operand : syntax.operands) flatten(std::move(operand), terms);
}

// Which of the two operands is the left side's, if this equates something of each side.
std::optional<size_t> left_operand_of(const Syntax& term, const auto& side_of) {
  if (term.kind != Syntax::Kind::comparison || term.name != "=") return std::nullopt;
  std::array<std::set<Port>, 2> sides;
  for (size_t i = 0; i < 2; ++i)
    expr::for_each_column(term.operands[i],
                          [&](const Syntax& column) { sides[i].insert(side_of(column.name, i)); });
  if (sides[0].size() != 1 || sides[1].size() != 1 || sides[0] == sides[1]) return std::nullopt;
  return sides[0].contains(left_side) ? 0 : 1;
}

}  // namespace

JoinCondition::JoinCondition(const std::string& on) : origin_("on", on) {
  Syntax whole = expr::parse_expression(origin_);
  expr::check_functions(whole, origin_);
  flatten(std::move(whole), terms_);
}

bool JoinCondition::seems_to_have_key() const {
  return std::ranges::any_of(terms_, [](const Syntax& term) {
    return left_operand_of(term, [](const std::string& name,
                                    size_t i) { return side_named_in(name).value_or(i); }) ||
           left_operand_of(term, [](const std::string& name, size_t i) {
             return side_named_in(name).value_or(1 - i);
           });
  });
}

JoinCondition::Bound JoinCondition::bind(Sides& sides, std::span<expr::Projection, 2> projections) {
  const std::array scopes{expr::Scope(sides.of(left_side)), expr::Scope(sides.of(right_side))};
  Bound bound;
  Syntax rest{Syntax::Kind::conjunction, origin_.text()};
  for (Syntax& term : terms_) {
    sides.qualify(term, origin_);
    const auto left =
        left_operand_of(term, [](const std::string& name, size_t) { return *side_named_in(name); });
    if (!left) {
      rest.operands.push_back(term);
      continue;
    }
    const auto operand = [&](Port side) {
      const Syntax& syntax = term.operands[side == left_side ? *left : 1 - *left];
      return expr::Operand{expr::bind_value(syntax, origin_, scopes[side]), syntax.text};
    };
    expr::Evaluators keys = expr::Typing(origin_).unify_to_compare(
        expr::list_of(operand(left_side), operand(right_side)));
    bound.keys.push_back(keys[0]->type().layout());
    for (const Port side : {left_side, right_side})
      projections[side].compute(std::move(keys[side]));
  }
  if (!rest.operands.empty()) {
    bound.rest.emplace(origin_, rest.operands.size() == 1 ? rest.operands[0] : rest);
    bound.rest->bind(expr::Scope(sides.both()));
  }
  return bound;
}

void JoinCondition::project_keys(Port side, const Schema& input,
                                 expr::Projection& projection) const {
  std::array<Schema, 2> inputs{Schema{{}, true}, Schema{{}, true}};
  inputs[side] = input;
  Sides sides(inputs);
  const expr::Scope scope(sides.of(side));
  for (const Syntax& term : terms_) {
    const auto left = left_operand_of(term, [&](const std::string& name, size_t) {
      return side_named_in(name).value_or(sides.has(side, name) > 0 ? side : 1 - side);
    });
    if (!left) continue;
    Syntax key = term.operands[side == left_side ? *left : 1 - *left];
    sides.qualify(key, origin_);
    if (expr::project(projection, key, origin_, scope).type == TypeId::json)
      origin_.refuse(key.text, "rows cannot be spread over nodes by a json key",
                     "CAST it, to the other side's type or to string");
  }
}

}  // namespace swell
