#include "operators/input/cell.hpp"

#include <bit>

#include <fmt/format.h>

#include "engine/data/json_string.hpp"
#include "engine/data/spelling.hpp"
#include "engine/data/suggestion.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/json_walker.hpp"

namespace swell {
namespace {

using Kind = Cell::Kind;

std::string_view trimmed(const Cell& cell) { return cell.from_csv() ? trim(cell.text) : cell.text; }

// Codes and telephone numbers look like numbers, but would lose their first character.
bool is_code(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.starts_with('+') || (text.size() > 1 && text[0] == '0' && is_digit(text[1]));
}

bool rounds_an_integer(std::string_view text, double value) {
  constexpr double always_exact = 0x1p53;
  if (value > -always_exact && value < always_exact) return false;
  if (text.find_first_of(".eE") != std::string_view::npos) return false;
  const auto integer = parse_int64(text);
  return !integer || value >= 0x1p63 || static_cast<int64_t>(value) != *integer;
}

bool decode_boolean(std::string_view text, int64_t& value) {
  value = text == "true" || text == "True" || text == "TRUE";
  return value != 0 || text == "false" || text == "False" || text == "FALSE";
}

bool decode_float64(std::string_view text, Fit fit, int64_t& bits) {
  const auto value = parse_float64(text);
  if (!value) return false;
  bits = std::bit_cast<int64_t>(*value);
  return fit == Fit::convert || !(is_code(text) || rounds_an_integer(text, *value));
}

bool unwrap(std::optional<int64_t> parsed, int64_t& value) {
  value = parsed.value_or(0);
  return parsed.has_value();
}

// JSON says what kind of value each is, and inference does not overrule it.
bool kind_suits(const Cell& cell, Type type) {
  if (cell.from_csv() || type == Type::json) return true;
  if (type == Type::boolean) return cell.kind == Kind::boolean;
  if (type == Type::int64 || type == Type::float64) return cell.kind == Kind::number;
  return cell.kind == Kind::string;
}

Type type_that_accepts(const Cell& cell, Type type) {
  if (type == Type::int64 && fits(cell, Type::float64, Fit::exact)) return Type::float64;
  if (type == Type::date && fits(cell, Type::timestamp, Fit::exact)) return Type::timestamp;
  const bool all_strings = cell.kind == Kind::string && kind_suits(cell, type);
  return cell.from_csv() || all_strings ? Type::string : Type::json;
}

}  // namespace

bool spells_null(const Cell& cell) {
  const std::string_view text = trimmed(cell);
  if (text.empty()) return cell.from_csv();
  return text == "NA" || text == "N/A" || text == "NULL" || text == "null" || text == "\\N";
}

bool decode(const Cell& cell, Type type, Fit fit, int64_t& value) {
  if (fit == Fit::exact && !kind_suits(cell, type)) return false;
  if (type == Type::string) return true;
  const std::string_view text = trimmed(cell);
  switch (type) {
    case Type::boolean:
      return decode_boolean(text, value);
    case Type::int64:
      return (fit == Fit::convert || !is_code(text)) && unwrap(parse_int64(text), value);
    case Type::float64:
      return decode_float64(text, fit, value);
    case Type::date:
      return unwrap(parse_date(text), value);
    case Type::timestamp:
      return unwrap(parse_timestamp(text), value);
    case Type::json:
      return !cell.from_csv() || is_json(text);
    default:
      return false;
  }
}

std::string describe_misfit(const Cell& cell, const Field& field) {
  return fmt::format("column {}: {}{} does not fit the type {}; to accept it, set {}",
                     quote(field.name), cell.kind == Kind::string ? "the string " : "",
                     quote(cell.text), name_of(field.type),
                     columns_entry(field.name, type_that_accepts(cell, field.type)));
}

std::string columns_entry(std::string_view name, Type type) {
  std::string key;
  append_json_string(key, name);
  return fmt::format(R"("columns": {{{}: "{}"}})", key, name_of(type));
}

}  // namespace swell
