// Exact numbers, each held as an integer: the number times ten to the power of its type's scale.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "data/data_type.hpp"
#include "data/datum.hpp"

namespace swell {

inline constexpr auto powers_of_ten = [] {
  std::array<__int128_t, max_precision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr __int128_t power_of_ten(int exponent) {
  return powers_of_ten[static_cast<size_t>(exponent)];
}

constexpr bool fits_precision(__int128_t unscaled, int precision) {
  return unscaled < power_of_ten(precision) && unscaled > -power_of_ten(precision);
}

// Half away from zero. `divisor` is even and positive.
template <class Integer>
constexpr Integer divide_rounding(Integer value, Integer divisor) {
  const Integer halves = value / (divisor / 2);
  return (halves + (halves < 0 ? -1 : 1)) / 2;
}

// In the layout of `type`.
inline Datum decimal_datum(__int128_t unscaled, DataType type) {
  if (type.layout() == Layout::int64) return static_cast<int64_t>(unscaled);
  return Int128(unscaled);
}

// Each of these rounds half away from zero, and gives nothing if `to` cannot hold the result.
std::optional<__int128_t> rescale(__int128_t unscaled, int scale, DataType to);
std::optional<__int128_t> float_as_decimal(double number, DataType to);

double decimal_as_float(__int128_t unscaled, int scale);
// True if the nearest float64, written with as many decimals, gives the same digits back.
bool survives_float(__int128_t unscaled, int scale);

struct ParsedDecimal {
  __int128_t unscaled;
  bool is_exact;  // No digit was rounded away.
};

// The whole text: digits with an optional sign, point and exponent.
std::optional<ParsedDecimal> parse_decimal(Text text, DataType to);
// The narrowest type for digits with an optional sign and point, as they are written.
std::optional<DataType> decimal_type_of(Text digits);

// With all of its decimals.
void append_decimal(std::string& out, __int128_t unscaled, int scale);

}  // namespace swell
