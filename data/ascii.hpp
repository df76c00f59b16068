// Comparison of keywords, month names and file extensions, which are ASCII.
#pragma once

#include <algorithm>
#include <cctype>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace swell {

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

inline bool equal_in_any_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

// The place of the item with exactly that name, or else of the first with it in another letter
// case.
template <class Items, class NameOf>
std::optional<size_t> place_named(const Items& items, std::string_view name, NameOf name_of) {
  auto found = std::ranges::find(items, name, name_of);
  if (found == items.end())
    found = std::ranges::find_if(items, std::bind_front(equal_in_any_case, name), name_of);
  return found == items.end() ? std::nullopt : std::optional<size_t>(found - items.begin());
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
