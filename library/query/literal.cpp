#include "library/query/literal.hpp"

#include <cmath>

#include <fmt/format.h>

#include "data/decimal.hpp"
#include "data/match.hpp"
#include "data/value_text.hpp"
#include "library/parts/values.hpp"
#include "query/read/parameters.hpp"

namespace swell {

std::string literal_of(const types::Value& value) {
  const auto spelt = [&value](DataType type) {
    std::string bytes;
    std::string text;
    append_value(text, type, to_datum(value, type, bytes), Spelling::cast);
    return text;
  };
  const auto joined = [](const auto& items, const auto& spell) {
    std::string text;
    for (const auto& item : items) text.append(text.empty() ? "" : ", ").append(spell(item));
    return text;
  };
  return match(
      static_cast<const types::Value::variant&>(value),
      [](std::monostate) { return std::string("NULL"); },
      [](bool truth) { return fmt::to_string(truth); },
      [](int64_t number) { return fmt::to_string(number); },
      [](double number) {  // With no exponent it would be an exact decimal.
        if (!std::isfinite(number)) throw std::invalid_argument("a number that is not finite");
        const std::string digits = fmt::to_string(number);
        return digits.find('e') == digits.npos ? digits + "e0" : digits;
      },
      [&](types::Decimal number) {
        const std::string digits =
            spelt(DataType::decimal(max_precision, std::clamp(number.scale, 0, max_precision)));
        return typed_literal(digits, name_of(decimal_type_of(digits).value_or(
                                         DataType::decimal(max_precision, number.scale))));
      },
      [](const std::string& text) { return string_literal(text); },
      [&](types::Interval) { return "INTERVAL " + string_literal(spelt(TypeId::interval)); },
      [&](const types::List& items) { return "[" + joined(items, literal_of) + "]"; },
      [&](const types::Struct& members) {
        return "{" +
               joined(members,
                      [](const types::Member& member) {
                        return string_literal(member.name) + ": " + literal_of(member.value);
                      }) +
               "}";
      },
      [&]<class T>(const T&) { return typed_literal(spelt(type_for<T>), name_of(type_for<T>)); });
}

}  // namespace swell
