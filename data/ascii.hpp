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

constexpr char ascii_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

inline bool equal_in_any_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii_lower, ascii_lower);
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

// The form in which a checkpoint compares expressions. Only strings keep their letter case, and
// only strings and quoted names keep their spaces.
inline std::string normalized_expression(std::string_view expression) {
  std::string normal;
  char open_quote = 0;
  for (const char c : expression) {
    if (c == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (c == '\'' || c == '"')) {
      open_quote = c;
    }
    if (open_quote != 0 || std::isspace(static_cast<unsigned char>(c)) == 0)
      normal += open_quote == '\'' ? c : ascii_lower(c);
  }
  return normal;
}

}  // namespace swell
