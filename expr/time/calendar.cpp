// The parts of dates, times and intervals, and times that are made from parts.
#include <chrono>
#include <cmath>

#include "data/suggestion.hpp"
#include "data/time_format.hpp"
#include "expr/functions/families.hpp"
#include "expr/time/moments.hpp"

namespace swell::expr {

namespace {

constexpr int64_t ns_per_minute = 60 * ns_per_second;

Moment truncated(Moment moment, Unit unit, Interval length) {
  if (unit == Unit::isoyear) return {start_of_iso_year(iso_year_of(moment.days)), 0};
  if (unit == Unit::week) return {monday_of(moment.days), 0};
  if (unit == Unit::day) return {moment.days, 0};
  if (length.ns != 0) return {moment.days, moment.ns - moment.ns % length.ns};
  const int64_t month = month_of(moment.days);
  return {start_of_month(month - month % length.months), 0};
}

// Up to the hour.
int64_t clock_part(int64_t ns, Unit unit) {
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
    default:
      return ns / ns_per_minute / 60;
  }
}

int64_t date_part(int64_t days, Unit unit) {
  switch (unit) {
    case Unit::day:
      return day_of(days);
    case Unit::week:
      return iso_week_of(days);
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
      return weekday_of(days);
    case Unit::isodow:
      return days - monday_of(days) + 1;
    default:
      return day_of_year(days);
  }
}

int64_t interval_part(Interval span, Unit unit) {
  if (unit <= Unit::hour) return clock_part(span.ns, unit);
  if (unit == Unit::day) return span.days;
  if (unit == Unit::month) return span.months % 12;
  return unit == Unit::quarter ? span.months % 12 / 3 + 1 : span.months / length_of(unit).months;
}

double epoch_seconds(Moment moment) {
  // Whole microseconds first, so that a time with no finer digits is rounded only once.
  const int64_t us = moment.days * (ns_per_day / 1'000) + moment.ns / 1'000;
  return static_cast<double>(us) / 1e6 + static_cast<double>(moment.ns % 1'000) / 1e9;
}

// A year has 365.25 days, and any other month 30.
double interval_seconds(Interval span) {
  const int64_t years = span.months / 12;
  const int64_t days = years * 365 + int64_t{span.months} % 12 * 30 + span.days;
  return static_cast<double>(days * 86'400 + years * 21'600) + static_cast<double>(span.ns) / 1e9;
}

Unit unit_from(const CallSite& site, Unit last) {
  const auto name = site.text(0);
  if (!name) throw Fault("the part must be a string in quotes, such as 'day'");
  if (const auto unit = unit_named(*name, last)) return *unit;
  throw Fault("unknown part " + quote(*name) + "; " + suggest(*name, unit_names(last)));
}

// The kernel of a call's last argument, for a call that starts with a constant.
Operation of_last_argument(Operation operation) {
  return {operation.result, [kernel = std::move(operation.apply)](const Call& call) {
            return kernel({call.arguments.last(1), call.rows, call.work});
          }};
}

Operation extraction(Unit unit, DataType from) {
  const TypeId id = from.id;
  if (id == TypeId::interval) {
    if (unit == Unit::epoch) return {TypeId::float64, by_row(interval_seconds)};
    if (unit == Unit::week || unit > Unit::millennium) throw Fault("an interval has no such part");
    return {TypeId::int64, by_row([unit](Interval span) { return interval_part(span, unit); })};
  }
  if (id == TypeId::time) {
    if (unit == Unit::epoch)
      return {TypeId::float64, by_row([](int64_t ns) { return epoch_seconds({0, ns}); })};
    if (unit > Unit::hour) throw Fault("a time of day has no such part");
    return {TypeId::int64, by_row([unit](int64_t ns) { return clock_part(ns, unit); })};
  }
  if (unit == Unit::epoch)
    return {TypeId::float64,
            by_row([id](int64_t time) { return epoch_seconds(moment_of(id, time)); })};
  if (unit <= Unit::hour)
    return {TypeId::int64,
            by_row([id, unit](int64_t time) { return clock_part(moment_of(id, time).ns, unit); })};
  return {TypeId::int64,
          by_row([id, unit](int64_t time) { return date_part(moment_of(id, time).days, unit); })};
}

Operation truncation(CallSite& site) {
  const Unit unit = unit_from(site, Unit::isoyear);
  const TypeId from = site.types[1].id;
  return of_last_argument(
      {timestamp_for(from), by_row([from, unit, length = length_of(unit)](int64_t time) {
         return value_of(truncated(moment_of(from, time), unit, length), timestamp_for(from));
       })});
}

int64_t narrowed(__int128_t count) {
  if (count < INT64_MIN || count > INT64_MAX) throw Fault("integer overflow");
  return static_cast<int64_t>(count);
}

// The count is rounded to the nearest unit, as in DuckDB.
template <int64_t Unit>
void add_epoch_count(Function& function) {
  for (const TypeId id : moment_types) {
    function.takes({id}, TypeId::int64, by_row([id](int64_t time) {
                     const auto [days, ns] = moment_of(id, time);
                     return narrowed(__int128_t{days} * (ns_per_day / Unit) +
                                     (ns + (Unit - (days < 0 ? 1 : 0)) / 2) / Unit);
                   }));
  }
  function.takes({TypeId::time}, TypeId::int64, by_row([](int64_t ns) { return ns / Unit; }))
      .takes({TypeId::interval}, TypeId::int64,
             by_row([](Interval span) { return narrowed(span.length() / Unit); }));
}

int64_t make_date(int64_t year, int64_t month, int64_t day) {
  if (const auto days = date_from(year, month, day)) return *days;
  throw Fault("a date that is not in the calendar of the years 0 to 9999");
}

int64_t make_time(int64_t hour, int64_t minute, double seconds) {
  const bool is_on_clock =
      hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && seconds >= 0 && seconds < 61;
  const int64_t ns =
      is_on_clock ? (hour * 60 + minute) * ns_per_minute + std::llround(seconds * 1e6) * 1000 : -1;
  if (ns < 0 || ns > ns_per_day) throw Fault("a time that is not on the clock");
  return ns;
}

int64_t make_timestamp(int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute,
                       double seconds) {
  return value_of(Moment::after(make_date(year, month, day), make_time(hour, minute, seconds)),
                  TypeId::timestamp_us);
}

int64_t from_epoch_us(int64_t us) { return moment_of(TypeId::timestamp_us, us), us; }

int64_t from_epoch_ms(int64_t ms) {
  int64_t ns = 0;
  if (__builtin_mul_overflow(ms, 1'000'000, &ns)) refuse_range(TypeId::timestamp);
  return ns;
}

// False unless every count is within `most` of 0.
SWELL_SIMD bool scale_counts(const int64_t* __restrict counts, size_t rows, int64_t most,
                             uint64_t unit, int64_t* __restrict times) {
  int64_t strays = 0;
  for (size_t i = 0; i < rows; ++i) {
    strays |= int64_t{counts[i] > most} | int64_t{counts[i] < -most};
    times[i] = static_cast<int64_t>(static_cast<uint64_t>(counts[i]) * unit);
  }
  return strays == 0;
}

SWELL_SIMD bool are_within(const int64_t* counts, size_t rows, int64_t most) {
  int64_t strays = 0;
  for (size_t i = 0; i < rows; ++i)
    strays |= int64_t{counts[i] > most} | int64_t{counts[i] < -most};
  return strays == 0;
}

// Every row of a stream may get its event time from these two, so they have loops with no branch.
Vector times_of_ms(const Call& call) {
  const Vector& counts = call.arguments[0];
  auto* times = call.work.allocate<int64_t>(call.rows);
  if (counts.constant ||
      !scale_counts(counts.as<int64_t>(), call.rows, INT64_MAX / 1'000'000, 1'000'000, times))
    return by_row(from_epoch_ms)(call);
  return {.values = times, .valid = counts.valid};
}

Vector times_of_us(const Call& call) {
  const Vector& counts = call.arguments[0];
  if (counts.constant ||
      !are_within(counts.as<int64_t>(), call.rows, -first_day * (ns_per_day / 1000)))
    return by_row(from_epoch_us)(call);
  return {.values = counts.values, .valid = counts.valid};
}

int64_t from_epoch_seconds(double seconds) {
  if (std::abs(seconds) > 1e12) refuse_range(TypeId::timestamp_us);
  return from_epoch_us(std::llround(seconds * 1e6));
}

Vector current_time(const Call& call) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {.values = call.work.filled<int64_t>(call.rows, std::chrono::nanoseconds(now).count())};
}

void add_parts(FunctionRegistry& all) {
  using enum TypeId;
  constexpr std::array with_parts{timestamp, timestamp_us, date, time, interval};
  Function& extract = all.add("date_part extract datepart(part, t)",
                              "A part of a date, time or interval. Also `extract(part FROM t)`. A "
                              "part is a unit, `dow`, `isodow`, `doy`, `isoyear` or `epoch`.",
                              "extract(dow FROM DATE '2024-03-10')", "0");
  for (const TypeId id : with_parts) {
    extract.prepares({string, id}, [](CallSite& site) {
      return of_last_argument(extraction(unit_from(site, Unit::epoch), site.types[1]));
    });
  }
  const auto part = [&](Unit unit, Text usage, Text help, Text example, Text answer) {
    Function& function = all.add(usage, help, example, answer);
    for (const TypeId id : with_parts)
      function.prepares({id}, [unit](CallSite& site) { return extraction(unit, site.types[0]); });
  };
  part(Unit::year, "year(t)", "The year", "year(DATE '2024-03-10')", "2024");
  part(Unit::quarter, "quarter(t)", "From 1 to 4", "quarter(DATE '2024-04-01')", "2");
  part(Unit::month, "month(t)", "From 1 to 12", "month(DATE '2024-03-10')", "3");
  part(Unit::week, "week weekofyear(t)", "The ISO week", "week(DATE '2024-03-10')", "10");
  part(Unit::day, "day dayofmonth(t)", "The day of the month", "day(DATE '2024-03-10')", "10");
  part(Unit::dow, "dayofweek weekday(t)", "From 0, which is Sunday", "dayofweek(DATE '2024-03-11')",
       "1");
  part(Unit::isodow, "isodow(t)", "From 1, which is Monday", "isodow(DATE '2024-03-10')", "7");
  part(Unit::doy, "dayofyear(t)", "From 1", "dayofyear(DATE '2024-03-10')", "70");
  part(Unit::hour, "hour(t)", "The hour", "hour(TIME '05:07:09')", "5");
  part(Unit::minute, "minute(t)", "The minute", "minute(TIME '05:07:09')", "7");
  part(Unit::second, "second(t)", "The whole second", "second(TIME '05:07:09.5')", "9");
  part(Unit::millisecond, "millisecond(t)", "Milliseconds since the minute",
       "millisecond(TIME '05:07:09.5')", "9500");
  part(Unit::epoch, "epoch(t)", "Seconds since 1970, or in an interval",
       "epoch(INTERVAL '90' MINUTE)", "5400.0");

  Function& dayname = all.add("dayname(t)", "In English", "dayname(DATE '2024-03-10')", "Sunday");
  Function& monthname =
      all.add("monthname(t)", "In English", "monthname(DATE '2024-03-10')", "March");
  for (const TypeId id : moment_types) {
    dayname.takes({id}, string, by_row([id](int64_t t) {
                    return day_names.at(static_cast<size_t>(weekday_of(moment_of(id, t).days)));
                  }));
    monthname.takes(
        {id}, string, by_row([id](int64_t t) {
          return month_names.at(static_cast<size_t>(month_of(moment_of(id, t).days) % 12));
        }));
  }
}

}  // namespace

void add_calendar_functions(FunctionRegistry& all) {
  using enum TypeId;
  add_parts(all);
  Function& trunc = all.add(
      "date_trunc datetrunc(unit, t)",
      "The start of the `nanosecond`, `microsecond`, `millisecond`, `second`, `minute`, `hour`, "
      "`day`, `week`, `month`, `quarter`, `year`, `decade`, `century` or `millennium`",
      "date_trunc('week', DATE '2024-03-10')", "2024-03-04 00:00:00");
  for (const TypeId id : moment_types) trunc.prepares({string, id}, truncation);

  add_epoch_count<1'000'000>(
      all.add("epoch_ms(t)",
              "Milliseconds since 1970; or, of a number, the time that it stands for",
              "epoch_ms(1500)", "1970-01-01 00:00:01.5")
          .takes({int64}, timestamp, times_of_ms));
  add_epoch_count<1'000>(all.add("epoch_us(t)", "Microseconds since 1970",
                                 "epoch_us(DATE '1970-01-02')", "86400000000"));
  add_epoch_count<1>(all.add("epoch_ns(t)", "Nanoseconds since 1970",
                             "epoch_ns(TIMESTAMP '1970-01-01 00:00:01')", "1000000000"));
  all.add("to_timestamp(seconds)", "The time that many seconds after 1970",
          "to_timestamp(1710046800)::timestamp", "2024-03-10 05:00:00")
      .takes({float64}, timestamp_us, by_row(from_epoch_seconds));
  all.add("make_date(year, month, day)", "A date", "make_date(2024, 2, 29)", "2024-02-29")
      .takes({int64, int64, int64}, date, by_row(make_date));
  all.add("make_time(hour, minute, seconds)", "A time of day", "make_time(5, 7, 9.5)", "05:07:09.5")
      .takes({int64, int64, float64}, time, by_row(make_time));
  all.add("make_timestamp(year, month, day, hour, minute, seconds)",
          "A timestamp. One argument is microseconds since 1970.",
          "make_timestamp(2024, 3, 10, 5, 0, 1.5)", "2024-03-10 05:00:01.5")
      .takes({int64, int64, int64, int64, int64, float64}, timestamp_us, by_row(make_timestamp))
      .takes({int64}, timestamp_us, times_of_us);
  all.add("now()", "The clock's time, as each batch is computed", "now() > TIMESTAMP '2024-01-01'",
          "true")
      .takes({}, {.result = timestamp, .apply = current_time, .varies = true});
}

}  // namespace swell::expr
