#include "operators/input/cell.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "data/json_string.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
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

// Inference leaves the others as text: NO may be Norway.
bool decode_boolean(std::string_view text, Fit fit, int64_t& value) {
  value = text == "true";
  if (value != 0 || text == "false") return true;
  static constexpr auto words = std::to_array<std::string_view>(
      {"false", "true", "no", "yes", "f", "t", "n", "y", "0", "1", "off", "on"});
  for (size_t i = 0; i < (fit == Fit::exact ? 2 : words.size()); ++i) {
    value = static_cast<int64_t>(i % 2);
    if (equal_in_any_case(text, words[i])) return true;
  }
  return false;
}

bool unwrap(std::optional<int64_t> parsed, int64_t& value) {
  value = parsed.value_or(0);
  return parsed.has_value();
}

bool decode_plain_number(std::string_view text, DataType type, Fit fit, int64_t& value) {
  if (fit == Fit::exact && is_code(text)) return false;
  if (type == TypeId::int64) {
    // Tools that hold every number as a float write 12.0.
    const size_t point = fit == Fit::convert ? text.find_last_not_of('0') : text.npos;
    return unwrap(
        parse_int64(point != text.npos && text[point] == '.' ? text.substr(0, point) : text),
        value);
  }
  const auto real = parse_float64(text);
  value = std::bit_cast<int64_t>(real.value_or(0));
  return real && (fit == Fit::convert || !rounds_an_integer(text, *real));
}

bool decode_number(std::string_view text, DataType type, Fit fit, Decimal decimal, int64_t& value) {
  if (decimal != Decimal::comma && decode_plain_number(text, type, fit, value)) return true;
  const bool may_be_address = text.size() == 15 && std::ranges::count(text, '.') == 3;
  if (fit == Fit::exact && may_be_address) return false;
  const auto plain =
      plain_number(text, decimal, fit == Fit::convert || text.find(',') != text.npos);
  return plain && decode_plain_number(*plain, type, fit, value);
}

// JSON says what kind of value each is, and inference does not overrule it.
bool kind_suits(const Cell& cell, DataType type) {
  if (cell.from_csv() || type == TypeId::json) return true;
  if (type == TypeId::boolean) return cell.kind == Kind::boolean;
  if (type == TypeId::int64 || type == TypeId::float64) return cell.kind == Kind::number;
  return cell.kind == Kind::string;
}

DataType type_that_accepts(const Cell& cell, DataType type, const Notation& notation) {
  if (type == TypeId::int64 && fits(cell, TypeId::float64, Fit::exact, notation))
    return TypeId::float64;
  if (type == TypeId::date && fits(cell, TypeId::timestamp, Fit::exact, notation))
    return TypeId::timestamp;
  const bool all_strings = cell.kind == Kind::string && kind_suits(cell, type);
  return cell.from_csv() || all_strings ? TypeId::string : TypeId::json;
}

// A hint that keeps the type, if one is likely.
std::string other_cure(const Cell& cell, DataType type, const Notation& notation) {
  if (!cell.from_csv() && cell.kind != Kind::string) return "";
  if (type == TypeId::date || type == TypeId::timestamp)
    return R"(, or say how it is written in "timestamp_format")";
  for (const Decimal decimal : {Decimal::comma, Decimal::point}) {
    if ((type == TypeId::int64 || type == TypeId::float64) &&
        !fits(cell, TypeId::float64, Fit::convert, notation) &&
        fits(cell, TypeId::float64, Fit::convert, {decimal}))
      return R"(, or set "decimal" to "," or ".")";
  }
  return apparent_type(cell) == TypeId::string && type != TypeId::json
             ? R"(, or list it in "nulls" if it stands for no value)"
             : "";
}

}  // namespace

bool is_listed_null(const Cell& cell, const Conventions& conventions) {
  return conventions.nulls && std::ranges::count(*conventions.nulls, trimmed(cell)) > 0;
}

bool spells_null(const Cell& cell, const Conventions& conventions) {
  const std::string_view text = trimmed(cell);
  if (text.empty()) return cell.from_csv();
  return !conventions.nulls &&
         (text == "NA" || text == "N/A" || text == "NULL" || text == "null" || text == "\\N");
}

bool decode(const Cell& cell, DataType type, Fit fit, int64_t& value, const Notation& notation) {
  if (fit == Fit::exact && !kind_suits(cell, type)) return false;
  if (type == TypeId::string) return true;
  const std::string_view text = trimmed(cell);
  switch (type.id) {
    case TypeId::boolean:
      return decode_boolean(text, fit, value);
    case TypeId::int64:
    case TypeId::float64:
      return decode_number(text, type, fit,
                           cell.kind == Kind::number ? Decimal::unknown : notation.decimal, value);
    case TypeId::date:
      return unwrap(notation.conventions->times.date(text, notation.order), value);
    case TypeId::timestamp:
      return (notation.conventions->times.is_plain() && unwrap(parse_timestamp(text), value)) ||
             unwrap(notation.conventions->times.timestamp(text, notation.order), value);
    case TypeId::json:
      return !cell.from_csv() || is_json(text);
    default:
      return false;
  }
}

DataType apparent_type(const Cell& cell) {
  for (const DataType type : {TypeId::float64, TypeId::timestamp}) {
    if (fits(cell, type, Fit::convert, {Decimal::point, DateOrder::day_first}) ||
        fits(cell, type, Fit::convert, {Decimal::comma, DateOrder::month_first}))
      return type;
  }
  return fits(cell, TypeId::boolean, Fit::exact) ? TypeId::boolean : TypeId::string;
}

std::string describe_misfit(const Cell& cell, const Field& field, const Notation& notation) {
  return fmt::format("column {}: {}{} does not fit the type {}; to accept it, set {}{}",
                     quote(field.name), cell.kind == Kind::string ? "the string " : "",
                     quote(cell.text), name_of(field.type),
                     columns_entry(field.name, type_that_accepts(cell, field.type, notation)),
                     other_cure(cell, field.type, notation));
}

std::string columns_entry(std::string_view name, DataType type) {
  std::string key;
  append_json_string(key, name);
  return fmt::format(R"("columns": {{{}: "{}"}})", key, name_of(type));
}

}  // namespace swell
