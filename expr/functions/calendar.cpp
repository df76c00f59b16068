#include "expr/functions/calendar.hpp"

#include <algorithm>
#include <chrono>

#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "expr/functions/function.hpp"

namespace swell::expr {
namespace {

namespace chrono = std::chrono;

constexpr int64_t days_of(chrono::year_month_day date) {
  return chrono::sys_days(date).time_since_epoch().count();
}

constexpr int64_t first_day = days_of(chrono::year(0) / 1 / 1);
constexpr int64_t last_day = days_of(chrono::year(9999) / 12 / 31);

constexpr int64_t floor_modulo(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

int64_t checked_date(__int128_t days) {
  if (days < first_day || days > last_day) throw Fault("a date outside the years 0 to 9999");
  return static_cast<int64_t>(days);
}

int64_t checked_timestamp(__int128_t ns) {
  if (ns < INT64_MIN || ns > INT64_MAX) throw Fault("a timestamp outside the years 1677 to 2262");
  return static_cast<int64_t>(ns);
}

// A date or a timestamp, in a form that holds either.
struct Moment {
  int64_t days;
  int64_t ns;  // Since midnight.

  Moment(DataType type, int64_t value)
      : days(type == TypeId::date ? checked_date(value) : floor_divide(value, ns_per_day)),
        ns(type == TypeId::date ? 0 : floor_modulo(value, ns_per_day)) {}
};

int64_t timestamp_of(__int128_t days, __int128_t ns = 0) {
  return checked_timestamp(checked_date(days) * __int128_t{ns_per_day} + ns);
}

chrono::year_month_day civil(int64_t days) { return chrono::sys_days(chrono::days(days)); }
int64_t year_of(int64_t days) { return static_cast<int>(civil(days).year()); }
int64_t day_of(int64_t days) { return static_cast<unsigned>(civil(days).day()); }
int64_t monday_of(int64_t days) { return days - floor_modulo(days + 3, 7); }

// Months are numbered from January of the year 0.
int64_t month_of(int64_t days) {
  const auto date = civil(days);
  return int64_t{static_cast<int>(date.year())} * 12 + static_cast<unsigned>(date.month()) - 1;
}

int64_t start_of_month(int64_t month) {
  const chrono::year year(static_cast<int>(floor_divide(month, 12)));
  return days_of(year / static_cast<int>(floor_modulo(month, 12) + 1) / 1);
}

// An ISO week belongs to the year of its Thursday, so the first one holds 4 January.
int64_t iso_year_of(int64_t days) { return year_of(monday_of(days) + 3); }
int64_t start_of_iso_year(int64_t days) {
  return monday_of(start_of_month(iso_year_of(days) * 12) + 3);
}

int64_t shifted(Moment moment, const Interval& step, __int128_t count) {
  int64_t days = moment.days;
  if (step.months != 0) {
    // Clamped to where the calendar still works and no timestamp reaches.
    const auto month = static_cast<int64_t>(
        std::clamp<__int128_t>(month_of(days) + count * step.months, 0, 9999 * 12));
    days = std::min(start_of_month(month) + day_of(days), start_of_month(month + 1)) - 1;
  }
  return timestamp_of(days + count * step.days, moment.ns + count * step.ns);
}

int64_t truncated(Moment moment, Unit unit, const Interval& length) {
  if (unit == Unit::isoyear) return timestamp_of(start_of_iso_year(moment.days));
  if (unit == Unit::week) return timestamp_of(monday_of(moment.days));
  if (unit == Unit::day) return timestamp_of(moment.days);
  if (length.ns != 0) return timestamp_of(moment.days, moment.ns - moment.ns % length.ns);
  const int64_t month = month_of(moment.days);
  return timestamp_of(start_of_month(month - month % length.months));
}

int64_t part_of(Moment moment, Unit unit) {
  const auto [days, ns] = moment;
  constexpr int64_t ns_per_minute = 60 * ns_per_second;
  switch (unit) {
    case Unit::nanosecond:
      return ns % ns_per_minute;
    case Unit::microsecond:
      return ns % ns_per_minute / 1'000;
    case Unit::millisecond:
      return ns % ns_per_minute / 1'000'000;
    case Unit::second:
      return ns % ns_per_minute / ns_per_second;
    case Unit::minute:
      return ns / ns_per_minute % 60;
    case Unit::hour:
      return ns / ns_per_minute / 60;
    case Unit::day:
      return day_of(days);
    case Unit::week:
      return (days - start_of_iso_year(days)) / 7 + 1;
    case Unit::month:
      return month_of(days) % 12 + 1;
    case Unit::quarter:
      return month_of(days) % 12 / 3 + 1;
    case Unit::year:
      return year_of(days);
    case Unit::decade:
      return year_of(days) / 10;
    case Unit::century:
      return (year_of(days) + 99) / 100;
    case Unit::millennium:
      return (year_of(days) + 999) / 1000;
    case Unit::isoyear:
      return iso_year_of(days);
    case Unit::dow:
      return floor_modulo(days + 4, 7);
    case Unit::isodow:
      return days - monday_of(days) + 1;
    default:
      return days - start_of_month(year_of(days) * 12) + 1;
  }
}

double epoch_seconds(Moment moment) {
  // Whole microseconds first, so that a time with no finer digits is rounded only once.
  const int64_t us = moment.days * (ns_per_day / 1'000) + moment.ns / 1'000;
  return static_cast<double>(us) / 1e6 + static_cast<double>(moment.ns % 1'000) / 1e9;
}

Unit unit_from(std::optional<Text> name, Unit last) {
  if (!name) throw Fault("the part must be a string in quotes, such as 'day'");
  if (const auto unit = unit_named(*name, last)) return *unit;
  throw Fault("unknown part " + quote(*name) + "; " + suggest(*name, unit_names(last)));
}

template <DataType From>
Operation prepare_trunc(Constants constants) {
  const Unit unit = unit_from(constants[0], Unit::isoyear);
  return {TypeId::timestamp, by_row([unit, length = length_of(unit)](Text, int64_t time) {
            return truncated({From, time}, unit, length);
          })};
}

template <DataType From>
Operation prepare_extract(Constants constants) {
  const Unit unit = unit_from(constants[0], Unit::epoch);
  if (unit == Unit::epoch) {
    return {TypeId::float64,
            by_row([](Text, int64_t time) { return epoch_seconds({From, time}); })};
  }
  return {TypeId::int64,
          by_row([unit](Text, int64_t time) { return part_of({From, time}, unit); })};
}

constexpr int64_t ns_per_ms = 1'000'000;

int64_t from_epoch_ms(int64_t ms) { return checked_timestamp(__int128_t{ms} * ns_per_ms); }
int64_t nearest_ms(int64_t ns) { return ns / ns_per_ms + ns % ns_per_ms / (ns_per_ms / 2); }
int64_t midnight_ms(int64_t days) { return checked_date(days) * (ns_per_day / ns_per_ms); }
int64_t add_days(int64_t a, int64_t b) { return checked_date(__int128_t{a} + b); }
int64_t subtract_days(int64_t date, int64_t days) { return checked_date(__int128_t{date} - days); }
int64_t days_between(int64_t a, int64_t b) { return checked_date(a) - checked_date(b); }

}  // namespace

Operation shift(DataType type, Interval step) {
  return {TypeId::timestamp, by_row([type, step](int64_t time, int64_t count) {
            return shifted({type, time}, step, count);
          })};
}

Operation shift_once(DataType type, Interval step) {
  return {TypeId::timestamp,
          by_row([type, step](int64_t time) { return shifted({type, time}, step, 1); })};
}

Operation comparable_midnight() {
  return {TypeId::timestamp, by_row([](int64_t days) {
            days = checked_date(days);
            return midnight_of(days).value_or(days < 0 ? INT64_MIN + (days - first_day)
                                                       : INT64_MAX - (last_day - days));
          })};
}

Functions time_functions() {
  using enum TypeId;
  return {
      {"+", {date, int64}, {date, by_row(add_days)}},
      {"+", {int64, date}, {date, by_row(add_days)}},
      {"-", {date, int64}, {date, by_row(subtract_days)}},
      {"-", {date, date}, {int64, by_row(days_between)}},
      {"date_trunc", {string, timestamp}, {timestamp}, prepare_trunc<timestamp>},
      {"date_trunc", {string, date}, {timestamp}, prepare_trunc<date>},
      {"extract", {string, timestamp}, {int64}, prepare_extract<timestamp>},
      {"extract", {string, date}, {int64}, prepare_extract<date>},
      {"epoch_ms", {int64}, {timestamp, by_row(from_epoch_ms)}},
      {"epoch_ms", {timestamp}, {int64, by_row(nearest_ms)}},
      {"epoch_ms", {date}, {int64, by_row(midnight_ms)}},
  };
}

}  // namespace swell::expr
