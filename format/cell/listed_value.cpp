#include "format/cell/listed_value.hpp"

#include <cmath>

#include <fmt/format.h>

#include "data/decimal.hpp"
#include "data/value_text.hpp"
#include "expr/casts/caster.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

bool has_fraction(const Datum& value, DataType type) {
  if (type == TypeId::float64)
    return std::trunc(std::get<double>(value)) != std::get<double>(value);
  return is_decimal(type) && unscaled(value) % power_of_ten(type.scale) != 0;
}

}  // namespace

Datum as_listed(const Datum& value, DataType from, DataType to, std::string& room) {
  if (is_null(value) || from == to || (from == TypeId::string && to == TypeId::blob)) return value;
  if (from == TypeId::blob && to == TypeId::string && is_utf8(std::get<Text>(value))) return value;
  expr::Caster caster(expr::OnFailure::fault);
  const bool may_fit =
      expr::is_castable(from, to) && !(to == TypeId::int64 && has_fraction(value, from));
  const auto result = may_fit ? caster.convert(value, from, to) : std::nullopt;
  if (!result)
    throw BadRow(fmt::format("{} does not fit the type {}", describe(from, value), name_of(to)));
  const auto* text = std::get_if<Text>(&*result);
  return text ? Text(room = std::string(*text)) : *result;
}

Text spelt_uuid(Text bytes, std::string& room) {
  room.clear();
  for (size_t i = 0; i < bytes.size(); ++i) {
    const bool starts_group = i >= 4 && i <= 10 && i % 2 == 0;
    room += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<uint8_t>(bytes[i]));
  }
  return room;
}

}  // namespace swell
