#include "operators/input/number_text.hpp"

#include <algorithm>

namespace swell {
namespace {

bool skip_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = !prefix.empty() && text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

// Moves the digits at the start of `text` to `plain`, and counts them.
size_t move_digits(std::string_view& text, std::string& plain) {
  const auto count = static_cast<size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  plain += text.substr(0, count);
  text.remove_prefix(count);
  return count;
}

}  // namespace

std::optional<std::string> plain_number(std::string_view text, Decimal decimal, bool spaces) {
  std::string plain;
  if (skip_prefix(text, "-") || skip_prefix(text, "\u2212")) {
    plain = "-";
  } else if (skip_prefix(text, "+")) {
    plain = "+";
  }
  const bool zero_first = text.starts_with('0');
  const size_t first_group = move_digits(text, plain);
  const std::string_view other = decimal == Decimal::point   ? ","
                                 : decimal == Decimal::comma ? "."
                                                             : "";
  for (const std::string_view mark : std::initializer_list<std::string_view>{
           other, spaces ? " " : "", "\u00A0", "\u202F", "'", "\u2019"}) {
    if (!skip_prefix(text, mark)) continue;
    if (zero_first || first_group == 0 || first_group > 3) return std::nullopt;
    do {
      if (move_digits(text, plain) != 3) return std::nullopt;
    } while (skip_prefix(text, mark));
    break;
  }
  if (skip_prefix(text, decimal == Decimal::comma ? "," : ".")) {
    plain += '.';
    if (move_digits(text, plain) == 0) return std::nullopt;
  }
  if (!text.empty() && text[0] != 'e' && text[0] != 'E') return std::nullopt;
  return plain += text;
}

}  // namespace swell
