// The Gregorian calendar in UTC, on days and months that are counted from 1970 and from the year 0.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "data/data_type.hpp"
#include "data/spelling.hpp"

namespace swell {

constexpr int64_t days_of(std::chrono::year_month_day date) {
  return std::chrono::sys_days(date).time_since_epoch().count();
}
constexpr std::chrono::year_month_day civil(int64_t days) {
  return std::chrono::sys_days(std::chrono::days(days));
}

// The range of days that a date or a timestamp_us can hold.
inline constexpr int64_t first_day = days_of(std::chrono::year(0) / 1 / 1);
inline constexpr int64_t last_day = days_of(std::chrono::year(9999) / 12 / 31);

// Buckets and windows of weeks and of months start from these, as DuckDB's time_bucket does.
inline constexpr int64_t origin_monday = days_of(std::chrono::year(2000) / 1 / 3);
inline constexpr int64_t origin_month = int64_t{2000} * 12;

constexpr int64_t year_of(int64_t days) { return static_cast<int>(civil(days).year()); }
constexpr int64_t day_of(int64_t days) { return static_cast<unsigned>(civil(days).day()); }
constexpr int64_t monday_of(int64_t days) { return days - floor_modulo(days + 3, 7); }
constexpr int64_t weekday_of(int64_t days) { return floor_modulo(days + 4, 7); }  // Sunday is 0.

constexpr int64_t month_of(int64_t days) {
  const auto date = civil(days);
  return int64_t{static_cast<int>(date.year())} * 12 + static_cast<unsigned>(date.month()) - 1;
}
constexpr int64_t start_of_month(int64_t month) {
  const std::chrono::year year(static_cast<int>(floor_divide(month, 12)));
  return days_of(year / static_cast<int>(floor_modulo(month, 12) + 1) / 1);
}
constexpr int64_t day_of_year(int64_t days) {
  return days - start_of_month(year_of(days) * 12) + 1;
}

// An ISO week belongs to the year of its Thursday, so the first one holds 4 January.
constexpr int64_t iso_year_of(int64_t days) { return year_of(monday_of(days) + 3); }
constexpr int64_t start_of_iso_year(int64_t year) {
  return monday_of(start_of_month(year * 12) + 3);
}
constexpr int64_t iso_week_of(int64_t days) {
  return (days - start_of_iso_year(iso_year_of(days))) / 7 + 1;
}

// Nothing if there is no such day in the years 0 to 9999.
constexpr std::optional<int64_t> date_from(int64_t year, int64_t month, int64_t day) {
  if (year < 0 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31)
    return std::nullopt;
  const auto date =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  return date.ok() ? std::optional(days_of(date)) : std::nullopt;
}

// A date or either kind of timestamp, in a form that holds them all.
struct Moment {
  int64_t days;
  int64_t ns;  // Since midnight.

  static constexpr Moment of(TypeId type, int64_t value) {
    constexpr int64_t us_per_day = ns_per_day / 1000;
    if (type == TypeId::date) return {value, 0};
    if (type == TypeId::timestamp_us)
      return {floor_divide(value, us_per_day), floor_modulo(value, us_per_day) * 1000};
    return {floor_divide(value, ns_per_day), floor_modulo(value, ns_per_day)};
  }

  // `ns` may be any number of nanoseconds from that midnight.
  static constexpr Moment after(int64_t days, int64_t ns) {
    return {days + floor_divide(ns, ns_per_day), floor_modulo(ns, ns_per_day)};
  }

  constexpr __int128_t epoch_ns() const { return __int128_t{days} * ns_per_day + ns; }
  constexpr int64_t epoch_seconds() const { return days * 86'400 + ns / ns_per_second; }

  // Rounds down. Nothing if it is outside the range of the type.
  constexpr std::optional<int64_t> as(TypeId type) const {
    if (type == TypeId::timestamp) {
      const __int128_t all = epoch_ns();
      if (all < INT64_MIN || all > INT64_MAX) return std::nullopt;
      return static_cast<int64_t>(all);
    }
    if (days < first_day || days > last_day) return std::nullopt;
    return type == TypeId::date ? days : days * (ns_per_day / 1000) + ns / 1000;
  }
};

// ISO 8601: a date alone, or followed by T or a space, hh:mm[:ss[.f]], and Z or an offset (UTC
// without one). Gives nothing for a fraction finer than a nanosecond.
std::optional<Moment> parse_moment(Text text);
// 2024-03-10T05:00:00Z, with as many fraction digits as it needs.
void append_moment(std::string& out, Moment moment);

}  // namespace swell
