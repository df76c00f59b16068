// Comparison of keywords, month names and file extensions, which are ASCII.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace swell {

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

inline bool equal_in_any_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

// An expression in lower case and with no spaces, outside its strings.
inline std::string plain_text(std::string_view expression) {
  std::string plain;
  bool in_string = false;
  for (const char c : expression) {
    in_string = in_string != (c == '\'');
    const auto byte = static_cast<unsigned char>(c);
    if (in_string || std::isspace(byte) == 0)
      plain += in_string ? c : static_cast<char>(std::tolower(byte));
  }
  return plain;
}

}  // namespace swell
