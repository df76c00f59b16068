// The units of time, and the lengths of time that INTERVAL writes with them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/spelling.hpp"

namespace swell {

// The units up to `millennium` have a length; the rest only name a part of a time.
enum class Unit : uint8_t {
  nanosecond,
  microsecond,
  millisecond,
  second,
  minute,
  hour,
  day,
  week,
  month,
  quarter,
  year,
  decade,
  century,
  millennium,
  isoyear,
  dow,
  isodow,
  doy,
  epoch,
};

// Takes any letter case, plurals and the usual abbreviations, of the units up to `last`.
std::optional<Unit> unit_named(std::string_view name, Unit last);
std::vector<std::string> unit_names(Unit last);

// Months and days are apart, because their lengths depend on the calendar.
struct Interval {
  int32_t months;
  int32_t days;
  int64_t ns;

  // Carries into the days what `ns` cannot hold. Nothing if the months or days are too many.
  static std::optional<Interval> of(__int128_t months, __int128_t days, __int128_t ns);

  // In nanoseconds, with 30 days to a month. Intervals compare by this alone.
  constexpr __int128_t length() const { return (__int128_t{months} * 30 + days) * ns_per_day + ns; }
  constexpr bool operator==(const Interval& other) const { return length() == other.length(); }
  constexpr auto operator<=>(const Interval& other) const { return length() <=> other.length(); }
};

// `unit` has a length.
Interval length_of(Unit unit);

// '5 minutes', '1 day -2.5 hours', '1 day 01:30:00', '2 days ago', or ISO 8601's 'P1DT2H'. Gives
// nothing for a fraction of a month.
std::optional<Interval> parse_interval(std::string_view text);
// 1 year 2 months 3 days 04:05:06.5
void append_interval(std::string& out, Interval interval);

}  // namespace swell
