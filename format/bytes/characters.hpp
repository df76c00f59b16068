// Quick searches and checks over the bytes of a row.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <string>

#include "data/ascii.hpp"
#include "data/spelling.hpp"

namespace swell {

constexpr bool is_space(char c) {
  return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n');
}

[[gnu::always_inline]] constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

inline constexpr size_t block_bytes = 16;

// Bit i is set if the byte at `at + i` is one of `wanted`, for a block or what there is of one.
inline uint32_t matches_in_block(std::string_view text, size_t at,
                                 std::same_as<char> auto... wanted) {
  const size_t count = std::min(text.size() - at, block_bytes);
#ifdef __SSE2__
  if (text.size() >= block_bytes) {
    const size_t overlap = block_bytes - count;
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&text[at - overlap]));
    const __m128i equal = (_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)) | ...);
    return static_cast<uint32_t>(_mm_movemask_epi8(equal)) >> overlap;
  }
#endif
  uint32_t found = 0;
  for (size_t i = 0; i < count; ++i) found |= uint32_t{((text[at + i] == wanted) || ...)} << i;
  return found;
}

// Where the first of `wanted` lies at or after `from`; the size of `text` if none does.
size_t find_any(std::string_view text, size_t from, std::same_as<char> auto... wanted) {
  for (; from < text.size(); from += block_bytes) {
    if (const uint32_t found = matches_in_block(text, from, wanted...))
      return from + static_cast<size_t>(std::countr_zero(found));
  }
  return text.size();
}

// Just past the end of the line that `from` is in, be it LF, CRLF or CR; npos if it has none.
inline size_t next_line(std::string_view text, size_t from = 0) {
  const size_t end = find_any(text, from, '\n', '\r');
  if (end == text.size()) return std::string_view::npos;
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

inline bool is_ascii(std::string_view text) {
  uint64_t all = 0;
  if (text.size() < sizeof all)
    return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
  std::memcpy(&all, &text[text.size() - sizeof all], sizeof all);
  for (uint64_t at = 0, word = 0; at + sizeof word < text.size(); at += sizeof word) {
    std::memcpy(&word, &text[at], sizeof word);
    all |= word;
  }
  return (all & 0x8080'8080'8080'8080) == 0;
}

bool is_utf8(std::string_view text);
// The bytes of the valid character that `text` starts with, or 0.
size_t character_bytes(std::string_view text);
// With U+FFFD for each byte that is not UTF-8.
std::string as_utf8(std::string_view text);

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace swell
