// The units of time, and the lengths of time that INTERVAL writes with them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/utf8.hpp"

namespace swell::expr {

// Those up to `millennium` have a length; the rest only name a part of a time.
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
std::optional<Unit> unit_named(Text name, Unit last);
std::vector<std::string> unit_names(Unit last);

// Months are apart because they differ in length, and days so that centuries of them fit.
struct Interval {
  int64_t months = 0;
  int64_t days = 0;
  int64_t ns = 0;
};

// `unit` has a length.
Interval length_of(Unit unit);

// '5 minutes', '1 day -2.5 hours', '1 day 01:30:00'. Gives nothing for a fraction of a month.
std::optional<Interval> parse_interval(Text text);

}  // namespace swell::expr
