#include "expr/parse/interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/spelling.hpp"

namespace swell::expr {
namespace {

struct UnitEntry {
  std::array<Text, 4> names;  // The first is the proper one.
  Interval length = {};
};

// In the order of Unit.
constexpr std::array<UnitEntry, 19> units{{
    {{"nanosecond", "ns"}, {.ns = 1}},
    {{"microsecond", "us", "usec"}, {.ns = 1'000}},
    {{"millisecond", "ms", "msec"}, {.ns = 1'000'000}},
    {{"second", "s", "sec"}, {.ns = ns_per_second}},
    {{"minute", "m", "min"}, {.ns = 60 * ns_per_second}},
    {{"hour", "h", "hr"}, {.ns = 3600 * ns_per_second}},
    {{"day", "d", "dayofmonth"}, {.days = 1}},
    {{"week", "w", "weekofyear"}, {.days = 7}},
    {{"month", "mon"}, {.months = 1}},
    {{"quarter"}, {.months = 3}},
    {{"year", "y", "yr"}, {.months = 12}},
    {{"decade"}, {.months = 120}},
    {{"century", "centuries"}, {.months = 1200}},
    {{"millennium", "millennia"}, {.months = 12000}},
    {{"isoyear"}},
    {{"dow", "dayofweek", "weekday"}},
    {{"isodow"}},
    {{"doy", "dayofyear"}},
    {{"epoch"}},
}};

// Far more than lies between any two times, and far less than would overflow a sum.
constexpr int64_t max_months_or_days = int64_t{1} << 40;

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
  const __int128_t ns = sum.ns + wide * length.ns + fraction_ns;
  const __int128_t days = sum.days + wide * length.days + ns / ns_per_day;
  const __int128_t months = sum.months + wide * length.months;
  if (std::max({days, -days, months, -months}) > max_months_or_days) return false;
  sum = {static_cast<int64_t>(months), static_cast<int64_t>(days),
         static_cast<int64_t>(ns % ns_per_day)};
  return true;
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

}  // namespace

std::optional<Unit> unit_named(Text name, Unit last) {
  const std::string lowered = lower(name);
  const Text whole = lowered;
  const Text singular =
      whole.size() > 2 && whole.ends_with('s') ? whole.substr(0, whole.size() - 1) : whole;
  for (size_t i = 0; i <= static_cast<size_t>(last); ++i) {
    for (const Text known : units.at(i).names) {
      if (!known.empty() && (known == whole || known == singular)) return static_cast<Unit>(i);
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
  const auto in_unit = [&](char c) { return !is_space(c) && !in_number(c); };
  Interval sum;
  take_while(text, is_space);
  do {
    const Text number = take_while(text, in_number);
    take_while(text, is_space);
    if (number.find(':') != Text::npos) {
      if (!add_clock(sum, number)) return std::nullopt;
    } else {
      const auto unit = unit_named(take_while(text, in_unit), Unit::millennium);
      if (!unit || !add_part(sum, number, *unit)) return std::nullopt;
      take_while(text, is_space);
    }
  } while (!text.empty());
  return sum;
}

}  // namespace swell::expr
