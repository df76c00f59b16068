// Quick searches and checks over the bytes of a row.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "engine/data/spelling.hpp"

namespace swell {

constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// Where the first of `wanted` lies at or after `from`; the size of `text` if none does.
template <char... wanted>
size_t find_any(std::string_view text, size_t from) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t ones = 0x0101'0101'0101'0101;
  // Sets the top bit of the first zero byte, and of no byte before it.
  const auto zeros = [](uint64_t word) { return (word - ones) & ~word & (ones << 7); };
  for (uint64_t word = 0; from + sizeof word <= text.size(); from += sizeof word) {
    std::memcpy(&word, text.data() + from, sizeof word);
    if (const uint64_t found = (zeros(word ^ (ones * wanted)) | ...)) {
      return from + static_cast<size_t>(std::countr_zero(found)) / 8;
    }
  }
  while (from < text.size() && ((text[from] != wanted) && ...)) ++from;
  return from;
}

bool is_utf8(std::string_view text);

}  // namespace swell
