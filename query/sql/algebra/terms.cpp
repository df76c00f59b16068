#include "query/sql/algebra/terms.hpp"

#include <algorithm>

#include "expr/parse/frame_parser.hpp"

namespace swell::sql {

using SyntaxKind = Syntax::Kind;

Syntax column(ColumnId id, Text text) {
  return {SyntaxKind::column, text, "", expr::ColumnRef{id}};
}

Syntax null(Text text) { return {SyntaxKind::null, text}; }

Syntax boolean(bool value, Text text) { return {SyntaxKind::boolean, text, "", value}; }

Syntax integer(int64_t value, Text text) { return {SyntaxKind::integer, text, "", value}; }

Syntax call(std::string name, Text text, Syntaxes operands) {
  return {SyntaxKind::call, text, std::move(name), {}, std::move(operands)};
}

Syntax compare(Syntax left, std::string symbol, Syntax right) {
  const Text text = left.text;
  return {SyntaxKind::comparison, text, std::move(symbol), {}, {std::move(left), std::move(right)}};
}

Syntax is_null(Syntax value) {
  const Text text = value.text;
  return {SyntaxKind::is_null, text, "", {}, {std::move(value)}};
}

Syntax is_not_null(Syntax value) {
  const Text text = value.text;
  return call("NOT", text, {is_null(std::move(value))});
}

Syntax all_of(Syntaxes conditions) {
  if (conditions.size() == 1) return std::move(conditions[0]);
  const Text text = conditions[0].text;
  return {SyntaxKind::conjunction, text, "", {}, std::move(conditions)};
}

Syntax choice(Text text, Syntaxes operands) {
  return {SyntaxKind::searched_case, text, "", {}, std::move(operands)};
}

// Within lists, null equals null.
Syntax is_not_distinct(Syntax left, Syntax right) {
  const auto listed = [](Syntax value) {
    const Text text = value.text;
    return call("list_value", text, {std::move(value)});
  };
  return compare(listed(std::move(left)), "=", listed(std::move(right)));
}

Syntax running(Syntax function) {
  function.operands.push_back(expr::usual_frame(function.text));
  function.operands.back().name = "rows";
  return function;
}

bool is_arrival_time(const Syntax& value) {
  return value.kind == Syntax::Kind::call && value.name == "arrival_time" && value.operands.empty();
}

std::optional<int64_t> fixed_length_of(const Syntax& value) {
  const auto* interval = std::get_if<Interval>(&value.value);
  if (!interval || !value.operands.empty() || interval->months != 0) return std::nullopt;
  return saturated(interval->length());
}

std::optional<ColumnId> id_of(const Syntax& value) {
  const auto* reference = std::get_if<expr::ColumnRef>(&value.value);
  return reference ? std::optional(reference->id) : std::nullopt;
}

void add_ids(const Syntax& value, Columns& ids) {
  if (const auto id = id_of(value)) ids.insert(*id);
  for (const Syntax& operand : value.operands) add_ids(operand, ids);
}

Columns ids_in(const Syntax& value) {
  Columns ids;
  add_ids(value, ids);
  return ids;
}

bool reads_only(const Syntax& value, const Columns& columns) {
  if (const auto id = id_of(value)) return columns.contains(*id);
  return std::ranges::all_of(value.operands,
                             [&](const Syntax& operand) { return reads_only(operand, columns); });
}

bool reads_any(const Syntax& value, const Columns& columns) {
  if (const auto id = id_of(value)) return columns.contains(*id);
  return std::ranges::any_of(value.operands,
                             [&](const Syntax& operand) { return reads_any(operand, columns); });
}

bool is_of(const Syntax& value, const Columns& columns) {
  return reads_only(value, columns) && reads_any(value, columns);
}

bool has_node(const Syntax& value, bool (*is_wanted)(const Syntax&)) {
  return is_wanted(value) || std::ranges::any_of(value.operands, [&](const Syntax& operand) {
           return has_node(operand, is_wanted);
         });
}

Syntaxes conjuncts_of(Syntax condition) {
  Syntaxes all;
  if (condition.kind != SyntaxKind::conjunction) {
    all.push_back(std::move(condition));
    return all;
  }
  for (Syntax& operand : condition.operands)
    std::ranges::move(conjuncts_of(std::move(operand)), std::back_inserter(all));
  return all;
}

std::string mirrored(const std::string& symbol) {
  if (symbol == "=" || symbol == "<>") return symbol;
  return (symbol[0] == '<' ? ">" : "<") + symbol.substr(1);
}

std::optional<Syntax> comparison_between(const Syntax& condition, const Columns& left,
                                         const Columns& right) {
  if (condition.kind != SyntaxKind::comparison) return std::nullopt;
  const Syntaxes& sides = condition.operands;
  if (is_of(sides[0], left) && is_of(sides[1], right)) return condition;
  if (!is_of(sides[1], left) || !is_of(sides[0], right)) return std::nullopt;
  return compare(sides[1], mirrored(condition.name), sides[0]);
}

void replace(Syntax& value, Syntax other) {
  other.text = value.text;
  value = std::move(other);
}

}  // namespace swell::sql
