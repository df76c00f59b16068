#include "data/reading.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "data/ascii.hpp"
#include "data/decimal.hpp"
#include "data/spelling.hpp"
#include "data/utf8.hpp"

namespace swell {
namespace {

// An empty string that keeps its capacity from value to value.
std::string& empty_scratch() {
  thread_local std::string scratch;
  scratch.clear();
  return scratch;
}

std::string_view without_spaces(std::string_view text) {
  while (!text.empty() && expr::is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && expr::is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool digit_at(std::string_view text, size_t place) {
  return place < text.size() && is_digit(text[place]);
}

// The number without underscores between its digits, a plus sign, or spaces around it.
std::string_view without_underscores(std::string_view text) {
  text = without_spaces(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string& out = empty_scratch();
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_' || !digit_at(text, i - 1) || !digit_at(text, i + 1)) out += text[i];
  }
  return out;
}

template <class Number>
std::optional<Number> read_whole(std::string_view text, auto... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Turns 2024/3/9 5:07 UTC into 2024-03-09 05:07.
std::string& iso_spelling(std::string_view text) {
  text = without_spaces(text);
  if (text.ends_with(" UTC")) text.remove_suffix(4);
  std::string& out = empty_scratch();
  for (size_t i = 0; i < text.size(); ++i) {
    const bool lone_digit = is_digit(text[i]) && !digit_at(text, i - 1) && !digit_at(text, i + 1);
    if (lone_digit && i > 0 && text[i - 1] != '.' && text[i - 1] != ',') out += '0';
    out += text[i] == '/' ? '-' : text[i];
  }
  return out;
}

std::optional<int64_t> cast_int64(std::string_view text) {
  if (const auto value = parse_int64(text)) return value;
  text = without_underscores(text);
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

std::optional<double> cast_float64(std::string_view text) {
  if (const auto value = parse_float64(text)) return value;
  text = without_underscores(text);
  if (const auto value = read_whole<double>(text)) return value;
  // A number too small or too large for a double is still a number.
  const auto wide = read_whole<long double>(text);
  if (!wide) return std::nullopt;
  return std::abs(*wide) < 1 ? static_cast<double>(*wide) : HUGE_VAL;
}

std::optional<int64_t> cast_date(std::string_view text) {
  if (const auto days = parse_date(text)) return days;
  constexpr std::string_view any_day = "2000-01-01";
  std::string& iso = iso_spelling(text);
  const auto days = parse_date(std::string_view(iso).substr(0, any_day.size()));
  // The time is checked on a day that a timestamp can hold, which this one may not be.
  return parse_moment(iso.replace(0, any_day.size(), any_day)) ? days : std::nullopt;
}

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

// Codes and telephone numbers look like numbers, but would lose their first character.
bool is_code(std::string_view text) {
  constexpr size_t shortest_telephone_number = 9;
  if (text.starts_with('+') && text.size() >= shortest_telephone_number &&
      text.find_first_of(".eE") == text.npos)
    return true;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

bool rounds_an_integer(std::string_view text, double value) {
  constexpr double always_exact = 0x1p53;
  if (value > -always_exact && value < always_exact) return false;
  if (text.find_first_of(".eE") != std::string_view::npos) return false;
  const auto integer = parse_int64(text);
  return !integer || value >= 0x1p63 || static_cast<int64_t>(value) != *integer;
}

std::optional<int64_t> ungrouped_int64(std::string_view text, Strictness strictness) {
  if (strictness == Strictness::exact) return is_code(text) ? std::nullopt : parse_int64(text);
  // Tools that hold every number as a float write 12.0.
  const size_t point = text.find_last_not_of('0');
  return parse_int64(point != text.npos && text[point] == '.' ? text.substr(0, point) : text);
}

std::optional<double> ungrouped_float64(std::string_view text, Strictness strictness) {
  if (strictness == Strictness::convert) return parse_float64(text);
  const auto real = is_code(text) ? std::nullopt : parse_float64(text);
  return real && !rounds_an_integer(text, *real) ? real : std::nullopt;
}

auto read_number(auto read_ungrouped, std::string_view text, Strictness strictness,
                 DecimalMark decimal) -> decltype(read_ungrouped(text, strictness)) {
  if (decimal != DecimalMark::comma) {
    if (const auto value = read_ungrouped(text, strictness)) return value;
  }
  const bool may_be_address = text.size() == 15 && std::ranges::count(text, '.') == 3;
  if (strictness == Strictness::exact && may_be_address) return std::nullopt;
  const auto plain = without_grouping(
      text, decimal, strictness == Strictness::convert || text.find(',') != text.npos);
  return plain ? read_ungrouped(*plain, strictness) : std::nullopt;
}

Datum read_decimal(Text text, DataType type, Strictness strictness, DecimalMark mark) {
  const auto ungrouped = [type](Text digits, Strictness how) {
    const auto number = parse_decimal(digits, type);
    const bool changes = number && (is_code(digits) || !number->is_exact);
    return how == Strictness::exact && changes ? std::nullopt : number;
  };
  auto number = strictness == Strictness::cast ? parse_decimal(text, type)
                                               : read_number(ungrouped, text, strictness, mark);
  if (!number && strictness == Strictness::cast)
    number = parse_decimal(without_underscores(text), type);
  return number ? decimal_datum(number->unscaled, type) : Datum();
}

std::optional<Moment> read_moment(Text text, Strictness strictness, const Notation& notation) {
  const TimeText& times = notation.conventions->times;
  if (times.is_plain()) {
    if (const auto moment = parse_moment(text)) return moment;
  }
  if (strictness == Strictness::cast) return parse_moment(iso_spelling(text));
  const auto moment = times.timestamp(text, notation.order, notation.sequence);
  return moment || strictness == Strictness::exact ? moment
                                                   : times.printed(text, notation.sequence);
}

// A time that no finer type holds, such as the end of time 9999-12-31 23:59:59.9999999, may lose
// its last digits even to inference.
std::optional<int64_t> read_microseconds(Text text, Strictness strictness,
                                         const Notation& notation) {
  const auto moment = read_moment(text, strictness, notation);
  if (!moment ||
      (strictness == Strictness::exact && moment->ns % 1000 != 0 && moment->as(TypeId::timestamp)))
    return std::nullopt;
  return moment->as(TypeId::timestamp_us);
}

std::optional<int64_t> read_clock(Text text, Strictness strictness) {
  if (const auto ns = parse_clock(text)) return ns;
  std::string& padded = iso_spelling(text);
  if (padded.find(':') == 1) padded.insert(0, "0");
  if (const auto ns = parse_clock(padded)) return ns;
  const auto moment = strictness == Strictness::cast ? parse_moment(padded) : std::nullopt;
  return moment ? std::optional(moment->ns) : std::nullopt;
}

template <class T>
Datum or_null(const std::optional<T>& value) {
  return value ? Datum(*value) : Datum();
}

}  // namespace

std::optional<std::string> without_grouping(std::string_view text, DecimalMark decimal,
                                            bool spaces) {
  std::string plain;
  if (skip_prefix(text, "-") || skip_prefix(text, "\u2212")) {
    plain = "-";
  } else if (skip_prefix(text, "+")) {
    plain = "+";
  }
  const bool zero_first = text.starts_with('0');
  const size_t first_group = move_digits(text, plain);
  const std::string_view other = decimal == DecimalMark::point   ? ","
                                 : decimal == DecimalMark::comma ? "."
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
  if (skip_prefix(text, decimal == DecimalMark::comma ? "," : ".")) {
    plain += '.';
    if (move_digits(text, plain) == 0) return std::nullopt;
  }
  if (!text.empty() && text[0] != 'e' && text[0] != 'E') return std::nullopt;
  return plain += text;
}

std::optional<bool> read_bool(std::string_view text, Strictness strictness) {
  if (text == "true") return true;
  if (text == "false") return false;
  static constexpr auto words = std::to_array<std::string_view>(
      {"false", "true", "no", "yes", "f", "t", "n", "y", "0", "1", "off", "on"});
  // Inference takes only the first pair, since NO may be Norway. CAST takes all but the last pair.
  const size_t known = strictness == Strictness::exact  ? 2
                       : strictness == Strictness::cast ? words.size() - 2
                                                        : words.size();
  for (size_t i = 0; i < known; ++i) {
    if (equal_in_any_case(text, words[i])) return i % 2 == 1;
  }
  return std::nullopt;
}

std::optional<int64_t> read_int64(std::string_view text, Strictness strictness,
                                  DecimalMark decimal) {
  if (strictness == Strictness::cast) return cast_int64(text);
  return read_number(ungrouped_int64, text, strictness, decimal);
}

std::optional<double> read_float64(std::string_view text, Strictness strictness,
                                   DecimalMark decimal) {
  if (strictness == Strictness::cast) return cast_float64(text);
  return read_number(ungrouped_float64, text, strictness, decimal);
}

std::optional<int64_t> read_date(std::string_view text, Strictness strictness,
                                 const Notation& notation) {
  if (strictness == Strictness::cast) return cast_date(text);
  return notation.conventions->times.date(text, notation.order, notation.sequence);
}

std::optional<int64_t> read_timestamp(std::string_view text, Strictness strictness,
                                      const Notation& notation) {
  const auto moment = read_moment(text, strictness, notation);
  return moment ? moment->as(TypeId::timestamp) : std::nullopt;
}

Datum read_scalar(Text text, DataType type, Strictness strictness, std::string& bytes,
                  const Notation& notation) {
  switch (type.id) {
    case TypeId::boolean:
    case TypeId::marker:
      return or_null<uint8_t>(read_bool(text, strictness));
    case TypeId::int64:
      return or_null(read_int64(text, strictness, notation.decimal));
    case TypeId::float64:
      return or_null(read_float64(text, strictness, notation.decimal));
    case TypeId::decimal:
      return read_decimal(text, type, strictness, notation.decimal);
    case TypeId::date:
      return or_null(read_date(text, strictness, notation));
    case TypeId::timestamp:
      return or_null(read_timestamp(text, strictness, notation));
    case TypeId::timestamp_us:
      return or_null(read_microseconds(text, strictness, notation));
    case TypeId::time:
      return or_null(read_clock(text, strictness));
    case TypeId::interval:
      return or_null(parse_interval(text));
    case TypeId::string:
      return text;
    case TypeId::blob:
      return parse_blob(text, bytes) ? Datum(Text(bytes)) : Datum();
    case TypeId::null:
    case TypeId::json:
    case TypeId::state:
    case TypeId::list:
    case TypeId::structure:
      break;
  }
  return {};
}

}  // namespace swell
