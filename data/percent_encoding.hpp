// The %XX of URLs, which the names of key=value folders have too.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "data/ascii.hpp"
#include "data/spelling.hpp"

namespace swell {

// Letters, digits, `-._~` and the characters of `also_plain` stay as they are.
inline void append_percent_encoded(std::string& out, std::string_view text,
                                   std::string_view also_plain = "") {
  constexpr std::string_view digits = "0123456789ABCDEF";
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (is_letter(c) || is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~' ||
        also_plain.find(c) != also_plain.npos) {
      out += c;
    } else {
      ((out += '%') += digits[byte / 16]) += digits[byte % 16];
    }
  }
}

inline std::string percent_encoded(std::string_view text, std::string_view also_plain = "") {
  std::string encoded;
  append_percent_encoded(encoded, text, also_plain);
  return encoded;
}

// A % that starts no escape stays. The bytes need not be UTF-8.
inline void append_percent_decoded(std::string& out, std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = 0;
    const char* digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    out += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
}

}  // namespace swell
