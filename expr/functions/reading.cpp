#include "expr/functions/reading.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "data/spelling.hpp"
#include "expr/evaluate/operation.hpp"

namespace swell::expr {
namespace {

Text trimmed(Text text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool digit_at(Text text, size_t place) { return place < text.size() && is_digit(text[place]); }

// Without spaces around it, a plus sign or underscores between digits.
Text plain_number(Text text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string& out = blank_draft();
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_' || !digit_at(text, i - 1) || !digit_at(text, i + 1)) out += text[i];
  }
  return out;
}

template <class Number>
std::optional<Number> read_whole(Text text, auto... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Turns 2024/3/9 5:07 UTC into 2024-03-09 05:07.
std::string& iso_spelling(Text text) {
  text = trimmed(text);
  if (text.ends_with(" UTC")) text.remove_suffix(4);
  std::string& out = blank_draft();
  for (size_t i = 0; i < text.size(); ++i) {
    const bool lone_digit = is_digit(text[i]) && !digit_at(text, i - 1) && !digit_at(text, i + 1);
    if (lone_digit && i > 0 && text[i - 1] != '.' && text[i - 1] != ',') out += '0';
    out += text[i] == '/' ? '-' : text[i];
  }
  return out;
}

}  // namespace

std::optional<bool> read_bool(Text text) {
  std::string& word = blank_draft();
  append_lower(word, text);
  if (word == "true" || word == "t" || word == "yes" || word == "y" || word == "1") return true;
  if (word == "false" || word == "f" || word == "no" || word == "n" || word == "0") return false;
  return std::nullopt;
}

std::optional<int64_t> read_int64(Text text) {
  if (const auto value = parse_int64(text)) return value;
  text = plain_number(text);
  if (text.size() > 2 && text[0] == '0' && text[2] != '-') {
    if (text[1] == 'x' || text[1] == 'X') return read_whole<int64_t>(text.substr(2), 16);
    if (text[1] == 'b' || text[1] == 'B') return read_whole<int64_t>(text.substr(2), 2);
  }
  // A long double holds every int64 exactly.
  const auto value = read_whole<long double>(text);
  if (!value) return std::nullopt;
  const long double rounded = std::round(*value);
  if (rounded >= -0x1p63L && rounded < 0x1p63L) return static_cast<int64_t>(rounded);
  return std::nullopt;
}

std::optional<double> read_float64(Text text) {
  if (const auto value = parse_float64(text)) return value;
  text = plain_number(text);
  if (const auto value = read_whole<double>(text)) return value;
  // A number too small or too large for a double is still a number.
  const auto wide = read_whole<long double>(text);
  if (!wide) return std::nullopt;
  return std::abs(*wide) < 1 ? static_cast<double>(*wide) : HUGE_VAL;
}

std::optional<int64_t> read_date(Text text) {
  if (const auto days = parse_date(text)) return days;
  constexpr Text any_day = "2000-01-01";
  std::string& iso = iso_spelling(text);
  const auto days = parse_date(Text(iso).substr(0, any_day.size()));
  // The time is checked on a day that a timestamp can hold, which this one may not be.
  return parse_timestamp(iso.replace(0, any_day.size(), any_day)) ? days : std::nullopt;
}

std::optional<int64_t> read_timestamp(Text text) {
  if (const auto ns = parse_timestamp(text)) return ns;
  return parse_timestamp(iso_spelling(text));
}

}  // namespace swell::expr
