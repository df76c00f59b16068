#include "plan/clauses/join_clause.hpp"

#include <algorithm>
#include <set>

#include "data/limits.hpp"
#include "operators/state/timing.hpp"
#include "plan/clauses/window_clause.hpp"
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

Duration read_signed_duration(const Setting& bound) {
  const std::string text = bound.text();
  const bool is_negative = text.starts_with('-');
  const auto length = parse_duration(Text(text).substr(is_negative ? 1 : 0));
  if (!length) bound.expected(R"(a duration such as "5s" or "-250ms", up to 100 years)");
  return is_negative ? -*length : *length;
}

std::optional<Reach> read_reach(const Setting& op) {
  const Setting within = op["within"];
  if (const Setting window = op["window"]) {
    if (within) window.refuse("it takes the place of `within`; leave one out");
    if (window["type"].text() != "tumbling")
      window["type"].refuse(
          R"(a join takes only 'tumbling'; the results of other windows meet "within": "0s")");
    return Reach(read_window(window));
  }
  if (!within) return std::nullopt;
  if (within.is_text()) return Reach(-within.duration(), within.duration());
  const Duration from = read_signed_duration(within["from"]);
  const Duration to = read_signed_duration(within["to"]);
  if (from > to) within["to"].refuse("it is less than `from`, so no rows could meet");
  return Reach(from, to);
}

}  // namespace

Keys two_input_keys() {
  return {{"left", value::stream(), "The first input", required},
          {"right", value::stream(), "The second input", required}};
}

Key within_key() {
  const ValueType bound{
      read_signed_duration,
      [] { return Json{{"type", "string"}, {"pattern", "^-?[0-9.]+(ns|us|ms|s|m|h|d)$"}}; }};
  const ValueType bounds = value::object({
      {"from", bound, "The least that the right row's time, less the left's, may be", required},
      {"to", bound, "The most that it may be", required},
  });
  const auto check = [bounds](const Setting& within) {
    within.json().is_object() ? bounds.check(within) : value::duration().check(within);
  };
  return {"within",
          {check, value::text_or(value::duration(), bounds).schema},
          "The most that the times of a pair may differ by"};
}

Key join_kind_key(const Setting::Names& kinds) {
  return {"kind", value::choice(kinds), "Which rows it gives, as in SQL; by default `inner`"};
}

JoinKind read_join_kind(const Setting& op) {
  constexpr std::array<Text, 6> names{"inner", "left", "right", "full", "semi", "anti"};
  if (!op["kind"]) return JoinKind::inner;
  return static_cast<JoinKind>(std::ranges::find(names, op["kind"].text()) - names.begin());
}

void require_times_of_both(std::span<const Schema> inputs) {
  require_times(inputs[left_side], "left");
  require_times(inputs[right_side], "right");
}

Pairing BoundJoin::pairing_for(const PortSchemas& schemas) const {
  Pairing result = pairing;
  for (const Port side : {left_side, right_side}) {
    result.sides[side].fields = schemas.inputs[side].fields;
    for (size_t i = 0; Field & field : result.sides[side].fields)
      field.pruned |= !needed[side][i++];
  }
  return result;
}

Binding BoundJoin::with_late_output(Schema output, const Sides& sides,
                                    decltype(Binding::make) make) const {
  return {{std::move(output), {sides.starred(), sides.both().open}},
          std::move(make),
          use,
          {pairing.keys.begin(), pairing.keys.end()}};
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

JoinClause::JoinClause(const Setting& op) : origin_("on", ""), reach_(read_reach(op)) {
  if (!op["on"]) return;
  expr::Expression on = read_expression(op["on"], "on");
  origin_ = on.origin;
  add_conjuncts(std::move(on.syntax), terms_);
}

// Without the schemas, a bare name may be of either side. If the equality then proves to be within
// one side, there are no keys, and every row goes to one partition.
OperatorTraits JoinClause::stream_traits() const {
  const bool has_key = std::ranges::any_of(terms_, [](const expr::Syntax& term) {
    return left_operand_of(term, left_side) || left_operand_of(term, right_side);
  });
  return {.partitioning = has_key ? Partitioning::by_key : Partitioning::single,
          .has_state = true,
          .has_late_output = true};
}

BoundJoin JoinClause::bind_streams(std::span<const Schema> inputs, Sides& sides) const {
  if (sides.both().fields.size() > max_columns)
    throw QueryError("", "the two sides have more than the limit of " +
                             std::to_string(max_columns) + " columns; drop some in a map");
  if (reach_) require_times_of_both(inputs);
  BoundJoin bound = bind(inputs, sides);
  bound.use.copy(sides.both().fields.size(), late_port);
  return bound;
}

BoundJoin JoinClause::bind(std::span<const Schema> inputs, Sides& sides) const {
  BoundJoin bound{
      {.sides = {inputs[left_side], inputs[right_side]}, .keys = {}, .reach = reach_}, {}, {}};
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
