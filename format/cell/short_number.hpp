// The fast path for the numbers that most cells hold. read_int64() and read_float64() give the same
// values, and take the other spellings.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "data/decimal.hpp"
#include "data/spelling.hpp"

namespace swell {

// The number that 1 to 8 digits spell, or -1 if any is no digit. It has no branch on each digit,
// and reads no byte outside the text.
inline int64_t read_few_digits(std::string_view text) {
  const size_t size = text.size();
  const auto four_at = [&](size_t at) {
    uint32_t bytes = 0;
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    return uint64_t{bytes} << 8 * at;
  };
  const auto one_at = [&](size_t at) { return uint64_t{static_cast<uint8_t>(text[at])} << 8 * at; };
  uint64_t word =
      size >= 4 ? four_at(0) | four_at(size - 4) : one_at(0) | one_at(size / 2) | one_at(size - 1);
  constexpr uint64_t each_byte = 0x0101'0101'0101'0101;
  word = (word ^ '0' * each_byte) << 8 * (8 - size);
  if (((word | (word + 0x76 * each_byte)) & 0x80 * each_byte) != 0) return -1;
  // Neighbours are joined in pairs, then in fours, and then in eights.
  word = (word * 10 + (word >> 8)) & 0x00FF'00FF'00FF'00FF;
  word = (word * 100 + (word >> 16)) & 0x0000'FFFF'0000'FFFF;
  return static_cast<int64_t>((word * 10'000 + (word >> 32)) & 0xFFFF'FFFF);
}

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
    digits = text.size() <= 8 ? read_few_digits(text) : -1;
    if (digits >= 0) return true;
    digits = 0;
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
