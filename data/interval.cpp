#include "data/interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/ascii.hpp"
#include "data/utf8.hpp"

namespace swell {
namespace {

struct UnitEntry {
  std::array<Text, 4> names;  // The first is the proper one.
  Interval length = {};
};

// In the order of Unit.
constexpr std::array<UnitEntry, 19> units{{
    {{"nanosecond", "ns"}, {0, 0, 1}},
    {{"microsecond", "us", "usec"}, {0, 0, 1'000}},
    {{"millisecond", "ms", "msec"}, {0, 0, 1'000'000}},
    {{"second", "s", "sec"}, {0, 0, ns_per_second}},
    {{"minute", "m", "min"}, {0, 0, 60 * ns_per_second}},
    {{"hour", "h", "hr"}, {0, 0, 3600 * ns_per_second}},
    {{"day", "d", "dayofmonth"}, {0, 1, 0}},
    {{"week", "w", "weekofyear"}, {0, 7, 0}},
    {{"month", "mon"}, {1, 0, 0}},
    {{"quarter"}, {3, 0, 0}},
    {{"year", "y", "yr"}, {12, 0, 0}},
    {{"decade"}, {120, 0, 0}},
    {{"century", "centuries"}, {1200, 0, 0}},
    {{"millennium", "millennia"}, {12000, 0, 0}},
    {{"isoyear"}},
    {{"dow", "dayofweek", "weekday"}},
    {{"isodow"}},
    {{"doy", "dayofyear"}},
    {{"epoch"}},
}};

Text take_while(Text& text, auto belongs) {
  const Text taken(text.begin(), std::ranges::find_if_not(text, belongs));
  text.remove_prefix(taken.size());
  return taken;
}

bool add_part(Interval& sum, Text number, Unit unit) {
  const Interval length = length_of(unit);
  const size_t point = std::min(number.find('.'), number.size());
  const auto count = parse_int64(number.substr(0, point));
  const auto fraction = parse_float64("0" + std::string(number.substr(point)));
  if (!count || !fraction || (*fraction != 0 && length.months != 0)) return false;

  const auto unit_ns = static_cast<double>(length.days * ns_per_day + length.ns);
  const int64_t fraction_ns = std::llround(*fraction * unit_ns) * (number[0] == '-' ? -1 : 1);
  const __int128_t wide = *count;
  const auto total = Interval::of(sum.months + wide * length.months,
                                  sum.days + wide * length.days + fraction_ns / ns_per_day,
                                  sum.ns + wide * length.ns + fraction_ns % ns_per_day);
  if (total) sum = *total;
  return total.has_value();
}

// hh:mm[:ss], whose sign holds for every field.
bool add_clock(Interval& sum, Text clock) {
  const std::string sign = clock.starts_with('-') ? "-" : "";
  clock.remove_prefix(sign.size());
  for (const Unit unit : {Unit::hour, Unit::minute, Unit::second}) {
    const Text field = take_while(clock, [](char c) { return c != ':'; });
    if (!add_part(sum, sign + std::string(field), unit)) return false;
    if (clock.empty()) return true;
    clock.remove_prefix(1);
  }
  return false;
}

// What follows the P of ISO 8601.
std::optional<Interval> parse_iso_duration(Text text) {
  constexpr Text letters = "YMWDHMS";
  constexpr std::array by_letter{Unit::year, Unit::month,  Unit::week,  Unit::day,
                                 Unit::hour, Unit::minute, Unit::second};
  Interval sum{};
  size_t from = 0;
  do {
    if (text.starts_with('T')) {
      text.remove_prefix(1);
      from = letters.find('H');
    }
    const Text number = take_while(text, [](char c) { return !is_letter(c); });
    const size_t letter = text.empty() ? Text::npos : letters.find(text[0], from);
    if (letter == Text::npos || !add_part(sum, number, by_letter.at(letter))) return std::nullopt;
    text.remove_prefix(1);
  } while (!text.empty());
  return sum;
}

}  // namespace

std::optional<Interval> Interval::of(__int128_t months, __int128_t days, __int128_t ns) {
  if (ns <= INT64_MIN || ns > INT64_MAX) {
    days += ns / ns_per_day;
    ns %= ns_per_day;
  }
  if (std::max({days, -days, months, -months}) > INT32_MAX) return std::nullopt;
  return Interval{static_cast<int32_t>(months), static_cast<int32_t>(days),
                  static_cast<int64_t>(ns)};
}

std::optional<Unit> unit_named(Text name, Unit last) {
  const bool is_plural = name.size() > 2 && (name.ends_with('s') || name.ends_with('S'));
  const Text singular = name.substr(0, name.size() - (is_plural ? 1 : 0));
  for (size_t i = 0; i <= static_cast<size_t>(last); ++i) {
    for (const Text known : units.at(i).names) {
      if (!known.empty() && (equal_in_any_case(known, name) || equal_in_any_case(known, singular)))
        return static_cast<Unit>(i);
    }
  }
  return std::nullopt;
}

std::vector<std::string> unit_names(Unit last) {
  std::vector<std::string> names;
  for (size_t i = 0; i <= static_cast<size_t>(last); ++i) names.emplace_back(units.at(i).names[0]);
  return names;
}

Interval length_of(Unit unit) { return units.at(static_cast<size_t>(unit)).length; }

std::optional<Interval> parse_interval(Text text) {
  const auto in_number = [](char c) { return is_digit(c) || Text("+-.:").find(c) != Text::npos; };
  const auto in_unit = [&](char c) { return !expr::is_space(c) && !in_number(c); };
  Interval sum{};
  take_while(text, expr::is_space);
  if (text.starts_with('P')) return parse_iso_duration(text.substr(1));
  const bool is_past = text.ends_with(" ago");
  if (is_past) text.remove_suffix(3);
  do {
    const Text number = take_while(text, in_number);
    take_while(text, expr::is_space);
    if (number.find(':') != Text::npos) {
      if (!add_clock(sum, number)) return std::nullopt;
    } else {
      const auto unit = text.empty() && sum == Interval{}
                            ? Unit::second
                            : unit_named(take_while(text, in_unit), Unit::millennium);
      if (!unit || !add_part(sum, number, *unit)) return std::nullopt;
      take_while(text, expr::is_space);
    }
  } while (!text.empty());
  return is_past ? Interval{-sum.months, -sum.days, -sum.ns} : sum;
}

void append_interval(std::string& out, Interval interval) {
  const size_t start = out.size();
  for (const auto& [count, unit] : {std::pair<int32_t, Text>(interval.months / 12, " year"),
                                    {interval.months % 12, " month"},
                                    {interval.days, " day"}}) {
    if (count == 0) continue;
    append_int64(out, count);
    out.append(unit).append(count == 1 || count == -1 ? " " : "s ");
  }
  if (interval.ns == 0 && out.size() > start) return out.pop_back();
  append_clock(out, interval.ns);
}

}  // namespace swell
