#include "query/sql/lower/spelling.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/ascii.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"

namespace swell::sql {

namespace {

// A longer list shows only its first items.
constexpr size_t max_items_shown = 12;

std::string in_quotes(const std::string& text, char mark) {
  std::string quoted(1, mark);
  for (const char c : expr::on_one_line(text)) quoted.append(c == mark ? 2 : 1, c);
  return quoted + mark;
}

bool is_infix(const Syntax& call) { return call.name == "LIKE" || call.name == "ILIKE"; }

std::string as_operand(const Syntax& value) {
  using enum Syntax::Kind;
  constexpr std::array loose{arithmetic, concatenation, comparison, conjunction, disjunction,
                             is_null,    is_distinct,   in,         between};
  const bool is_loose =
      std::ranges::count(loose, value.kind) > 0 || (value.kind == call && is_infix(value));
  return is_loose ? "(" + spell(value) + ")" : spell(value);
}

std::string spell_list(std::span<const Syntax> values) {
  std::string text;
  for (const Syntax& value : values.first(std::min(values.size(), max_items_shown)))
    text += (text.empty() ? "" : ", ") + spell(value);
  return values.size() > max_items_shown ? text + ", ..." : text;
}

std::string spell_run(const Syntax& run, const std::string& symbol) {
  const bool is_logical = symbol == "AND" || symbol == "OR";
  std::string text;
  for (size_t i = 0; const Syntax& operand : run.operands) {
    if (i++ > 0) text += " " + (symbol.empty() ? run.names[i - 2] : symbol) + " ";
    text += is_logical && operand.kind != Syntax::Kind::disjunction ? spell(operand)
                                                                    : as_operand(operand);
  }
  return text;
}

std::string spell_frame(const Syntax& frame) {
  const auto bound = [&](size_t end) -> std::string {
    if (frame.names[end] == "current") return "CURRENT ROW";
    const Syntax& offset = frame.operands[end];
    return (offset.kind == Syntax::Kind::null ? "UNBOUNDED" : spell(offset)) +
           (frame.names[end] == "preceding" ? " PRECEDING" : " FOLLOWING");
  };
  const std::string text = fmt::format("{} BETWEEN {} AND {}",
                                       frame.name == "rows" ? "ROWS" : "RANGE", bound(0), bound(1));
  return text == "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW" ? "" : " OVER (" + text + ")";
}

std::string spell_call(const Syntax& call) {
  const Syntaxes& operands = call.operands;
  if (call.name == "NOT" && operands[0].kind == Syntax::Kind::is_null)
    return as_operand(operands[0].operands[0]) + " IS NOT NULL";
  if (call.name == "NOT" || (operands.size() == 1 && !is_letter(call.name[0])))
    return call.name + (call.name == "NOT" ? " " : "") + as_operand(operands[0]);
  if (call.name == ".") return as_operand(operands[0]) + "." + spell_name(operands[1].name);
  if (call.name == "[]")
    return as_operand(operands[0]) + "[" + spell_list(std::span(operands).subspan(1)) + "]";
  if (call.name == "list_value") return "[" + spell_list(operands) + "]";
  if (is_infix(call) && operands.size() == 2) return spell_run(call, call.name);
  const auto modifiers = std::ranges::find_if(operands, [](const Syntax& operand) {
    return operand.kind == Syntax::Kind::ordering || operand.kind == Syntax::Kind::filter ||
           operand.kind == Syntax::Kind::frame;
  });
  std::string within =
      (call.value.index() != 0 ? "DISTINCT " : "") + spell_list({operands.begin(), modifiers});
  if (call.name == "count" && within.empty()) within = "*";
  std::string after;
  for (auto modifier = modifiers; modifier != operands.end(); ++modifier) {
    if (modifier->kind == Syntax::Kind::ordering)
      within += modifier == modifiers ? " ORDER BY " : ", ";
    (modifier->kind == Syntax::Kind::ordering ? within : after) += spell(*modifier);
  }
  return call.name + "(" + within + ")" + after;
}

std::string spell_case(const Syntax& choice) {
  const Syntaxes& operands = choice.operands;
  size_t i = choice.kind == Syntax::Kind::simple_case ? 1 : 0;
  std::string text = i == 1 ? "CASE " + spell(operands[0]) : "CASE";
  for (; i + 1 < operands.size(); i += 2)
    text += " WHEN " + spell(operands[i]) + " THEN " + spell(operands[i + 1]);
  return text + " ELSE " + spell(operands.back()) + " END";
}

std::string spell_members(const Syntax& object) {
  std::string text;
  for (size_t i = object.kind == Syntax::Kind::object ? 1 : 0; i < object.operands.size(); ++i)
    text += (text.empty() ? "" : ", ") + in_quotes(object.names[i], '\'') + ": " +
            spell(object.operands[i]);
  return "{" + text + "}";
}

}  // namespace

std::string spell(const Syntax& value) {
  using Kind = Syntax::Kind;
  const Syntaxes& operands = value.operands;
  switch (value.kind) {
    case Kind::null:
      return "NULL";
    case Kind::boolean:
      return std::get<bool>(value.value) ? "true" : "false";
    case Kind::integer:
      return std::to_string(std::get<int64_t>(value.value));
    case Kind::decimal:
      return value.name;
    case Kind::string:
      return in_quotes(value.name, '\'');
    case Kind::column:
      return std::holds_alternative<HiddenColumn>(value.value) ? "event_time()"
                                                               : spell_name(value.name);
    case Kind::call:
      return spell_call(value);
    case Kind::ordering:
      return spell(operands[0]) + spell(std::get<SortOrder>(value.value));
    case Kind::filter:
      return " FILTER (WHERE " + spell(operands[0]) + ")";
    case Kind::frame:
      return spell_frame(value);
    case Kind::structure:
    case Kind::object:
      return spell_members(value);
    case Kind::arithmetic:
      return spell_run(value, "");
    case Kind::concatenation:
      return spell_run(value, "||");
    case Kind::comparison:
      return spell_run(value, value.name);
    case Kind::conjunction:
      return spell_run(value, "AND");
    case Kind::disjunction:
      return spell_run(value, "OR");
    case Kind::is_distinct:
      return spell_run(value, "IS DISTINCT FROM");
    case Kind::is_null:
      return as_operand(operands[0]) + " IS NULL";
    case Kind::in:
      return as_operand(operands[0]) + " IN (" + spell_list(std::span(operands).subspan(1)) + ")";
    case Kind::between:
      return as_operand(operands[0]) + " BETWEEN " + as_operand(operands[1]) + " AND " +
             as_operand(operands[2]);
    case Kind::searched_case:
    case Kind::simple_case:
      return spell_case(value);
    case Kind::cast:
    case Kind::try_cast:
      return fmt::format("{}({} AS {})", value.kind == Kind::cast ? "CAST" : "TRY_CAST",
                         spell(operands[0]), name_of(std::get<DataType>(value.value)));
    default:
      return expr::on_one_line(value.text);
  }
}

std::string spell_name(const std::string& name) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.'; };
  return !name.empty() && std::ranges::all_of(name, is_plain) ? name : in_quotes(name, '"');
}

std::string spell(SortOrder order) {
  return std::string(order.descending ? " DESC" : "") + (order.nulls_first ? " NULLS FIRST" : "");
}

std::string spell(Duration length) {
  return length < Duration() ? "-" + spell_duration(-length) : spell_duration(length);
}

std::string spell(const Window& window) {
  const auto length = [&](int64_t count) {
    return window.in_months ? std::to_string(count) + "mo" : spell(Duration(count));
  };
  if (window.kind == Window::Kind::session) return "sessions with a gap of " + length(window.size);
  if (window.size == 1 && !window.in_months) return "each event time";
  return "windows of " + length(window.size) +
         (window.every == window.size ? "" : " every " + length(window.every)) +
         (window.timezone.empty() ? "" : " in " + window.timezone);
}

}  // namespace swell::sql
