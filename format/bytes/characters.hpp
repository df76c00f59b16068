// Quick searches and checks over the bytes of a row.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "data/ascii.hpp"
#include "data/spelling.hpp"
#include "format/vector/byte_search.hpp"

namespace swell {

// White space as JSON defines it, which may also stand around a cell.
constexpr bool is_padding(char c) {
  return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n');
}

[[gnu::always_inline]] constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  return text;
}

// Just past the end of the line that `from` is in, be it LF, CRLF or CR; npos if it has none.
inline size_t next_line(std::string_view text, size_t from = 0) {
  const size_t end = find_any(text, from, {'\n', '\r'});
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
