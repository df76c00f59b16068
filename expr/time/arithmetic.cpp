// Sums and differences of times, and the buckets and time zones that they fall in.
#include <cmath>

#include "data/reading.hpp"
#include "data/suggestion.hpp"
#include "data/zone.hpp"
#include "expr/functions/families.hpp"
#include "expr/time/moments.hpp"

namespace swell::expr {

namespace {

Interval interval_of(__int128_t months, __int128_t days, __int128_t ns) {
  if (const auto span = Interval::of(months, days, ns)) return *span;
  throw Fault("an overflow of interval");
}

Interval times(Interval span, int64_t count) {
  const __int128_t wide = count;
  return interval_of(span.months * wide, span.days * wide, span.ns * wide);
}

Interval plus(Interval a, Interval b) {
  return interval_of(int64_t{a.months} + b.months, int64_t{a.days} + b.days,
                     __int128_t{a.ns} + b.ns);
}

// The fraction of a month goes into the days, and that of a day into the time, to the microsecond.
Interval scaled(Interval span, auto scale) {
  const auto to_millionths = [](double number) { return std::nearbyint(number * 1e6) / 1e6; };
  const double months = scale(span.months);
  const double days = scale(span.days);
  const double us = scale(static_cast<double>(span.ns) / 1000);
  if (!(std::abs(months) + std::abs(days) + std::abs(us) < 1e30))
    throw Fault("an overflow of interval");
  const double more_days = to_millionths((months - std::trunc(months)) * 30);
  const double seconds =
      to_millionths((days - std::trunc(days) + more_days - std::trunc(more_days)) * 86'400);
  const double spilled_days = std::trunc(seconds / 86'400);
  return interval_of(
      static_cast<__int128_t>(months),
      static_cast<__int128_t>(std::trunc(days) + std::trunc(more_days) + spilled_days),
      static_cast<__int128_t>(std::nearbyint(us + (seconds - spilled_days * 86'400) * 1e6)) * 1000);
}

Interval times_float(Interval span, double factor) {
  return scaled(span, [factor](double part) { return part * factor; });
}

std::optional<Interval> divided(Interval span, double divisor) {
  if (divisor == 0) return std::nullopt;
  return scaled(span, [divisor](double part) { return part / divisor; });
}

// The days and the time have the same sign.
Interval between(Moment later, Moment earlier) {
  int64_t days = later.days - earlier.days;
  int64_t ns = later.ns - earlier.ns;
  const int64_t borrowed = days > 0 && ns < 0 ? 1 : days < 0 && ns > 0 ? -1 : 0;
  days -= borrowed;
  ns += borrowed * ns_per_day;
  return {0, static_cast<int32_t>(days), ns};
}

int64_t add_days(int64_t date, __int128_t days) {
  const __int128_t sum = date + days;
  if (sum < first_day || sum > last_day) refuse_range(TypeId::date);
  return static_cast<int64_t>(sum);
}

int64_t around_the_clock(int64_t time, int64_t ns) {
  return floor_modulo(time % ns_per_day + ns % ns_per_day, ns_per_day);
}

VectorFunction swapped(VectorFunction kernel) {
  return [kernel = std::move(kernel)](const Call& call) {
    return kernel({std::array{call.arguments[1], call.arguments[0]}, call.rows, call.work});
  };
}

void add_either_way(Function& function, DataType left, DataType right, DataType result,
                    const VectorFunction& kernel) {
  function.takes({left, right}, result, kernel).takes({right, left}, result, swapped(kernel));
}

VectorFunction shifting(TypeId from, int sign) {
  return by_row([from, sign](int64_t time, Interval by) {
    int64_t sum = 0;
    if (from == TypeId::timestamp && by.months == 0 && by.days == 0 &&
        !__builtin_add_overflow(time, sign * by.ns, &sum))
      return sum;
    return value_of(
        shifted(moment_of(from, time), {sign * by.months, sign * by.days, sign * by.ns}),
        timestamp_for(from));
  });
}

// Counts the starts of a unit that lie between two moments. Weeks are whole runs of seven days.
Operation date_difference(CallSite& site) {
  const Text name = site.required_text(0, "the unit");
  const auto unit = unit_named(name, Unit::millennium);
  if (!unit)
    throw Fault("unknown unit " + quote(name) + "; " + suggest(name, unit_names(Unit::millennium)));
  return {TypeId::int64, by_row([step = length_of(*unit), first = site.types[1].id,
                                 second = site.types[2].id](Text, int64_t start, int64_t end) {
            const Moment from = moment_of(first, start);
            const Moment to = moment_of(second, end);
            if (step.months != 0)
              return month_of(to.days) / step.months - month_of(from.days) / step.months;
            if (step.days != 0) return (to.days - from.days) / step.days;
            int64_t count = 0;
            if (__builtin_mul_overflow(to.days - from.days, ns_per_day / step.ns, &count) ||
                __builtin_add_overflow(count, to.ns / step.ns - from.ns / step.ns, &count))
              throw Fault("integer overflow");
            return count;
          })};
}

Moment bucket_of(Interval width, Moment moment, std::optional<Moment> origin) {
  if (width.months != 0 && (width.days != 0 || width.ns != 0))
    throw Fault("a width of both months and days or time");
  if (width.length() <= 0) throw Fault("a width that is not above zero");
  if (width.months != 0) {
    const int64_t month = month_of(moment.days);
    const int64_t past =
        floor_modulo(month - (origin ? month_of(origin->days) : origin_month), width.months);
    return {start_of_month(std::max<int64_t>(month - past, -12)), 0};
  }
  const __int128_t since = moment.epoch_ns() - origin.value_or(Moment{origin_monday, 0}).epoch_ns();
  const __int128_t length = width.length();
  if (const auto narrow = static_cast<int64_t>(since); narrow == since && length < INT64_MAX / 2)
    return Moment::after(moment.days,
                         moment.ns - floor_modulo(narrow, static_cast<int64_t>(length)));
  const __int128_t past = since % length + (since % length < 0 ? length : 0);
  return Moment::after(moment.days - static_cast<int64_t>(past / ns_per_day),
                       moment.ns - static_cast<int64_t>(past % ns_per_day));
}

void add_buckets(Function& function, TypeId id) {
  using enum TypeId;
  function
      .takes({interval, id}, id, by_row([id](Interval width, int64_t t) {
               return value_of(bucket_of(width, moment_of(id, t), {}), id);
             }))
      .takes({interval, id, interval}, id, by_row([id](Interval width, int64_t t, Interval offset) {
               const Moment earlier = shifted(moment_of(id, t), times(offset, -1));
               value_of(earlier, timestamp_us);
               return value_of(shifted(bucket_of(width, earlier, {}), offset), id);
             }))
      .takes({interval, id, id}, id, by_row([id](Interval width, int64_t t, int64_t origin) {
               return value_of(bucket_of(width, moment_of(id, t), moment_of(id, origin)), id);
             }));
}

// Loads a constant zone once, and any other when it differs from that of the row before.
class ZoneCache {
 public:
  const cctz::time_zone& find(Text name) try {
    if (!zone_ || name != name_) {
      zone_.reset();
      zone_ = zone_named(name_.assign(name), "");
    }
    return *zone_;
  } catch (const QueryError& error) {
    throw Fault(error.what());
  }

 private:
  std::string name_;
  std::optional<cctz::time_zone> zone_;
};

// `ahead(zone, second)` gives the seconds to add.
Prepare zone_change(int64_t (*ahead)(const cctz::time_zone&, int64_t)) {
  return [ahead](CallSite& site) {
    ZoneCache zones;
    if (const auto name = site.text(0)) zones.find(*name);
    const TypeId from = site.types[1].id;
    return Operation{
        timestamp_for(from), by_row([ahead, zones, from](Text zone, int64_t time) mutable {
          const Moment moment = moment_of(from, time);
          const int64_t seconds = ahead(zones.find(zone), moment.epoch_seconds());
          return value_of(Moment::after(moment.days, moment.ns + seconds * ns_per_second),
                          timestamp_for(from));
        })};
  };
}

// A reading that is repeated means the later moment, and one that is skipped keeps the old offset.
int64_t offset_to_utc(const cctz::time_zone& zone, int64_t reading) {
  const auto found = find_reading(zone, reading);
  return std::max(found.pre, found.post).time_since_epoch().count() - reading;
}

// As a source reads its times: text may have its own offset, and order tells repeated hours apart.
Operation in_source_zone(CallSite& site) {
  const cctz::time_zone zone = ZoneCache().find(site.required_text(0, "the zone"));
  const TypeId from = site.types[1].id;
  auto convert = [zone, sequence = TimeSequence()](Moment reading) mutable {
    return value_of(time_of_reading(zone, reading, &sequence), TypeId::timestamp);
  };
  if (from != TypeId::string) {
    return {TypeId::timestamp, by_row([convert, from](Text, int64_t time) mutable {
              return convert(moment_of(from, time));
            })};
  }
  return {TypeId::timestamp, by_row([convert](Text, Text text) mutable {
            const auto time = read_timestamp(text, Strictness::cast);
            if (!time) throw Fault("a text that is no time");
            const bool has_offset = text.find_first_of("ZzU+-", text.find(':')) != text.npos;
            return has_offset ? *time : convert(moment_of(TypeId::timestamp, *time));
          })};
}

}  // namespace

void add_time_arithmetic(FunctionRegistry& all) {
  using enum TypeId;
  Function& sum = all["+"];
  Function& difference = all["-"];
  add_either_way(sum, date, int64, date,
                 by_row([](int64_t day, int64_t count) { return add_days(day, count); }));
  difference
      .takes({date, int64}, date,
             by_row([](int64_t day, int64_t count) { return add_days(day, -__int128_t{count}); }))
      .takes({date, date}, int64, by_row([](int64_t a, int64_t b) {
               return moment_of(date, a).days - moment_of(date, b).days;
             }));

  Function& date_diff = all.add(
      "date_diff datediff(unit, start, end)", "How many starts of that unit lie between two times",
      "date_diff('hour', TIMESTAMP '2024-03-10 05:59', TIMESTAMP '2024-03-10 06:01')", "1");
  Function& bucket = all.add("time_bucket(width, t[, offset or origin])",
                             "The start of the bucket that holds `t`. Buckets start from Monday "
                             "2000-01-03, or for months from 2000-01-01.",
                             "time_bucket(INTERVAL '15' MINUTE, TIMESTAMP '2024-03-10 05:59')",
                             "2024-03-10 05:45:00");
  Function& timezone =
      all.add("timezone(zone, t)", "The same as [`t AT TIME ZONE zone`](expressions.md#time-zones)",
              "to_timestamp(0) AT TIME ZONE 'Asia/Tokyo'", "1970-01-01 09:00:00");
  for (const TypeId id : moment_types) {
    add_either_way(sum, id, interval, timestamp_for(id), shifting(id, 1));
    difference.takes({id, interval}, timestamp_for(id), shifting(id, -1));
    for (const TypeId other : moment_types) {
      date_diff.prepares({string, id, other}, date_difference);
      if (id == date && other == date) continue;
      difference.takes({id, other}, interval, by_row([id, other](int64_t a, int64_t b) {
                         return between(moment_of(id, a), moment_of(other, b));
                       }));
    }
    add_buckets(bucket, id);
    timezone.prepares({string, id}, zone_change(offset_seconds));
    all["AT TIME ZONE"].prepares({string, id}, zone_change(offset_to_utc));
    all["IN SOURCE ZONE"].prepares({string, id}, in_source_zone);
  }
  all["IN SOURCE ZONE"].prepares({string, string}, in_source_zone);

  add_either_way(sum, date, time, timestamp, by_row([](int64_t day, int64_t ns) {
                   return value_of(Moment::after(day, ns), timestamp);
                 }));
  add_either_way(sum, time, interval, time,
                 by_row([](int64_t ns, Interval by) { return around_the_clock(ns, by.ns); }));
  sum.takes({interval, interval}, interval, by_row(plus));
  difference
      .takes({time, interval}, time,
             by_row([](int64_t ns, Interval by) { return around_the_clock(ns, -by.ns); }))
      .takes({interval, interval}, interval,
             by_row([](Interval a, Interval b) { return plus(a, times(b, -1)); }))
      .takes({interval}, interval, by_row([](Interval span) { return times(span, -1); }));
  add_either_way(all["*"], interval, int64, interval, by_row(times));
  add_either_way(all["*"], interval, float64, interval, by_row(times_float));
  all["/"].takes({interval, float64}, interval, by_row(divided));
}

}  // namespace swell::expr
