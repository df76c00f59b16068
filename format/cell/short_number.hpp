// The fast path for the numbers that most cells hold. read_int64() and read_float64() give the same
// values, and take the other spellings.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "data/decimal.hpp"
#include "data/spelling.hpp"

namespace swell {

// Most numbers are a few digits, with no zero before them, and perhaps a sign and a fraction.
struct ShortNumber {
  int64_t digits = 0;
  size_t places = 0;
  bool negative = false;

  // False for any other text.
  bool read(std::string_view text, char mark) {
    negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    if (text.empty() || text.size() > 15 || !is_digit(text[0])) return false;
    if (text[0] == '0' && text.size() > 1 && text[1] != mark) return false;
    for (size_t i = 0; i < text.size(); ++i) {
      if (is_digit(text[i])) {
        digits = digits * 10 + (text[i] - '0');
      } else if (text[i] != mark || places > 0 || i + 1 == text.size()) {
        return false;
      } else {
        places = text.size() - i - 1;
      }
    }
    return true;
  }

  // Sets the word of a number of that type, if the type holds it unchanged.
  bool as(DataType type, int64_t& word) const {
    if (type == TypeId::float64) return word = std::bit_cast<int64_t>(real()), true;
    if (places > type.scale) return false;
    if (type == TypeId::int64) return word = integer(), true;
    const __int128_t scaled = integer() * power_of_ten(type.scale - static_cast<int>(places));
    word = static_cast<int64_t>(scaled);
    return fits_precision(scaled, type.precision);
  }

  int64_t integer() const { return negative ? -digits : digits; }
  // Both sides are exact, so the division rounds correctly.
  double real() const {
    constexpr static std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    const double size = static_cast<double>(digits) / powers[places];
    return negative ? -size : size;
  }
};

}  // namespace swell
