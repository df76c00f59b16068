#include "plan/clauses/join_clause.hpp"

#include <algorithm>
#include <set>

#include "data/limits.hpp"
#include "operators/state/timing.hpp"
#include "plan/logical/expressions.hpp"

namespace swell {

namespace {

void add_conjuncts(expr::Syntax syntax, std::vector<expr::Syntax>& terms) {
  if (syntax.kind != expr::Syntax::Kind::conjunction) return terms.push_back(std::move(syntax));
  for (expr::Syntax& operand : syntax.operands) add_conjuncts(std::move(operand), terms);
}

// If the term equates something of the left side with something of the right, the index of the
// left side's operand. A bare name in the first operand is taken to be of the side `bare_first`,
// and one in the second operand of the other side.
std::optional<size_t> left_operand_of(const expr::Syntax& term, Port bare_first = left_side) {
  if (term.kind != expr::Syntax::Kind::comparison || term.name != "=") return std::nullopt;
  std::array<std::set<Port>, 2> sides;
  for (size_t i = 0; i < 2; ++i) {
    expr::for_each_column(term.operands[i], [&](const expr::Syntax& column) {
      sides[i].insert(side_named_in(column.name).value_or(i ^ bare_first));
    });
  }
  if (sides[0].size() != 1 || sides[1].size() != 1 || sides[0] == sides[1]) return std::nullopt;
  return sides[0].contains(left_side) ? 0 : 1;
}

}  // namespace

Keys two_input_keys() {
  return {{"left", value::stream(), "The first input", required},
          {"right", value::stream(), "The second input", required}};
}

Key within_key() {
  return {"within", value::duration(), "The most that the times of a pair may differ by", required};
}

Key join_kind_key() {
  return {"kind", value::choice({"inner", "left"}), "`left` also gives the rows that meet none"};
}

bool is_left_join(const Setting& op) { return op["kind"] && op["kind"].text() == "left"; }

Pairing BoundJoin::pairing_for(const PortSchemas& schemas) const {
  Pairing result = pairing;
  for (const Port side : {left_side, right_side}) {
    result.sides[side] = schemas.inputs[side];
    for (size_t i = 0; Field & field : result.sides[side].fields)
      field.pruned |= !needed[side][i++];
  }
  return result;
}

std::array<expr::BoundExpressions, 2> late_columns(const PortSchemas& schemas) {
  std::array<expr::BoundExpressions, 2> columns;
  for (const Port side : {left_side, right_side}) {
    const Schema& input = schemas.inputs[side];
    for (size_t i = 0; i < input.fields.size(); ++i) {
      const Field& field = input.fields[i];
      columns[side].push_back(expr::BoundExpression::column(input, i));
      columns[1 - side].push_back(
          expr::BoundExpression::null(field.pruned ? DataType() : field.type));
    }
  }
  return columns;
}

JoinClause::JoinClause(const Setting& op) : origin_("on", "") {
  if (op["within"]) within_ = op["within"].duration();
  if (!op["on"]) return;
  expr::Expression on = read_expression(op["on"], "on");
  origin_ = on.origin;
  add_conjuncts(std::move(on.syntax), terms_);
}

// Without the schemas, a bare name may be of either side. If the equality then proves to be within
// one side, there are no keys, and every row goes to one partition.
OperatorTraits JoinClause::timed_traits() const {
  const bool has_key = std::ranges::any_of(terms_, [](const expr::Syntax& term) {
    return left_operand_of(term, left_side) || left_operand_of(term, right_side);
  });
  return {.partitioning = has_key ? Partitioning::by_key : Partitioning::single,
          .has_state = true,
          .has_late_output = true};
}

BoundJoin JoinClause::bind(std::span<const Schema> inputs, Sides& sides) const {
  BoundJoin bound{
      {.sides = {inputs[left_side], inputs[right_side]}, .keys = {}, .within = within_}, {}, {}};
  if (within_) {
    if (sides.both().fields.size() > max_columns)
      throw QueryError("", "the two sides have more than the limit of " +
                               std::to_string(max_columns) + " columns; drop some in a map");
    require_times(inputs[left_side], "left");
    require_times(inputs[right_side], "right");
    bound.use.copy(sides.both().fields.size(), late_port);
  }

  const expr::Scope left(sides.of(left_side));
  const expr::Scope right(sides.of(right_side));
  expr::Syntax rest{expr::Syntax::Kind::conjunction, origin_.text()};
  for (expr::Syntax term : terms_) {
    sides.qualify(term, origin_);
    const auto first = left_operand_of(term);
    if (!first) {
      rest.operands.push_back(std::move(term));
      continue;
    }
    const auto keys = expr::BoundExpression::comparable(
        {{{origin_, term.operands[*first]}, {origin_, term.operands[1 - *first]}}},
        {&left, &right});
    for (const Port side : {left_side, right_side}) bound.pairing.keys[side].push_back(keys[side]);
  }
  bound.use.read(bound.pairing.keys[left_side]);
  bound.use.read(bound.pairing.keys[right_side], inputs[left_side].fields.size());
  if (!rest.operands.empty()) {
    bound.pairing.rest = expr::BoundExpression::condition(
        {origin_, rest.operands.size() == 1 ? rest.operands[0] : rest}, expr::Scope(sides.both()));
    bound.use.read(*bound.pairing.rest);
  }
  bound.needed = sides.needed();
  return bound;
}

}  // namespace swell
