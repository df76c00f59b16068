#include "format/cell/cell.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "data/json_string.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/cell/json_walker.hpp"

namespace swell {
namespace {

using Kind = Cell::Kind;

std::string_view trimmed(const Cell& cell) {
  return cell.is_untyped() ? trim(cell.text) : cell.text;
}

template <class Value>
bool unwrap(std::optional<Value> read, int64_t& value) {
  if constexpr (std::is_same_v<Value, double>) {
    value = std::bit_cast<int64_t>(read.value_or(0));
  } else {
    value = read.value_or(0);
  }
  return read.has_value();
}

// JSON says what kind of value each is, and inference does not overrule it.
bool kind_suits(const Cell& cell, DataType type) {
  if (cell.is_untyped() || type == TypeId::json) return true;
  if (type == TypeId::boolean) return cell.kind == Kind::boolean;
  if (is_number(type)) return cell.kind == Kind::number;
  if (is_nested(type)) return cell.kind == Kind::json;
  return cell.kind == Kind::string;
}

DataType type_that_accepts(const Cell& cell, DataType type, const Notation& notation) {
  const auto holds = [&](DataType other) { return fits(cell, other, Strictness::exact, notation); };
  if (type == TypeId::int64 && holds(TypeId::float64)) return TypeId::float64;
  if (type == TypeId::float64 && holds(TypeId::int64)) return TypeId::int64;
  for (int scale = type.scale; is_decimal(type) && scale <= max_precision; ++scale) {
    if (holds(DataType::decimal(max_precision, scale)))
      return DataType::decimal(max_precision, scale);
  }
  for (const DataType wider : {TypeId::timestamp, TypeId::timestamp_us}) {
    if (is_moment(type) && holds(wider)) return wider;
  }
  const bool all_strings = cell.kind == Kind::string && kind_suits(cell, type);
  return cell.is_untyped() || all_strings ? TypeId::string : TypeId::json;
}

// A hint that keeps the type, if one is likely.
std::string other_hint(const Cell& cell, DataType type, const Notation& notation) {
  if (!cell.is_untyped() && cell.kind != Kind::string) return "";
  if (is_nested(type)) return "";
  if (is_moment(type)) return R"(, or say how it is written in "timestamp_format")";
  for (const DecimalMark decimal : {DecimalMark::comma, DecimalMark::point}) {
    if (is_number(type) && !fits(cell, TypeId::float64, Strictness::convert, notation) &&
        fits(cell, TypeId::float64, Strictness::convert, {decimal}))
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

bool spells_non_finite(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return equal_in_any_case(text, "nan") || equal_in_any_case(text, "inf") ||
         equal_in_any_case(text, "infinity");
}

bool spells_null(const Cell& cell, const Conventions& conventions) {
  const std::string_view text = trimmed(cell);
  if (text.empty()) return cell.kind <= Kind::quoted;
  // Most cells are told apart by their length or their first character.
  constexpr size_t longest = std::string_view("-infinity").size();
  const auto first = static_cast<char>(text[0] | 0x20);
  if (text.size() > longest || (first >= 'a' && first <= 'z' && first != 'n' && first != 'i') ||
      is_digit(text.back()))
    return false;
  constexpr auto words =
      std::to_array<std::string_view>({"na", "n/a", "#n/a", "<na>", "null", "\\N"});
  const auto is_text = [text](std::string_view word) { return equal_in_any_case(text, word); };
  return spells_non_finite(text) || (!conventions.nulls && std::ranges::any_of(words, is_text));
}

bool decode(const Cell& cell, DataType type, Strictness strictness, int64_t& value,
            const Notation& notation) {
  if (strictness == Strictness::exact && !kind_suits(cell, type)) return false;
  if (type == TypeId::string) return true;
  const std::string_view text = trimmed(cell);
  const DecimalMark decimal = cell.kind == Kind::number ? DecimalMark::unknown : notation.decimal;
  switch (type.id) {
    case TypeId::boolean:
      return unwrap(read_bool(text, strictness), value);
    case TypeId::int64:
      return unwrap(read_int64(text, strictness, decimal), value);
    case TypeId::float64:
      return unwrap(read_float64(text, strictness, decimal), value);
    case TypeId::date:
      return unwrap(read_date(text, strictness, notation), value);
    case TypeId::timestamp:
      return unwrap(read_timestamp(text, strictness, notation), value);
    case TypeId::json:
      return !cell.is_untyped() || is_json(text);
    default:
      break;
  }
  thread_local std::string bytes;
  const Datum read = read_cell(cell, type, strictness, bytes, notation);
  if (const auto* word = std::get_if<int64_t>(&read)) value = *word;
  return !is_null(read);
}

Datum read_cell(const Cell& cell, DataType type, Strictness strictness, std::string& bytes,
                const Notation& notation) {
  if (strictness == Strictness::exact && !kind_suits(cell, type)) return {};
  Notation own = notation;
  if (cell.kind == Kind::number) own.decimal = DecimalMark::unknown;
  return read_scalar(type.layout() == Layout::text ? cell.text : trimmed(cell), type, strictness,
                     bytes, own);
}

Cell cell_of(JsonView json, std::string& unescaped) {
  constexpr std::array kinds{Kind::null,   Kind::boolean, Kind::number,
                             Kind::string, Kind::json,    Kind::json};
  return {json.as_text(unescaped), kinds[static_cast<size_t>(json.kind())]};
}

DataType apparent_type(const Cell& cell) {
  for (const DataType type : {TypeId::float64, TypeId::timestamp}) {
    if (fits(cell, type, Strictness::convert, {DecimalMark::point, DateOrder::day_first}) ||
        fits(cell, type, Strictness::convert, {DecimalMark::comma, DateOrder::month_first}))
      return type;
  }
  return fits(cell, TypeId::boolean, Strictness::exact) ? TypeId::boolean : TypeId::string;
}

std::string describe_misfit(const Cell& cell, const Field& field, const Notation& notation,
                            Text reason) {
  return fmt::format("column {}: {}{} does not fit the type {}{}; to accept it, set {}{}",
                     quote(field.name), cell.kind == Kind::string ? "the string " : "",
                     quote(cell.text), name_of(field.type), reason,
                     columns_entry(field.name, type_that_accepts(cell, field.type, notation)),
                     other_hint(cell, field.type, notation));
}

std::string columns_entry(std::string_view name, DataType type) {
  std::string entry = R"("columns": {)";
  append_json_string(entry, name);
  append_json_string(entry += ": ", name_of(type));
  return entry + '}';
}

}  // namespace swell
