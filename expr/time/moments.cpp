#include "expr/time/moments.hpp"

#include <algorithm>

namespace swell::expr {

void refuse_range(TypeId type) {
  throw Fault(type == TypeId::timestamp
                  ? "a timestamp outside the years 1677 to 2262 (timestamp_us holds the others)"
              : type == TypeId::date ? "a date outside the years 0 to 9999"
                                     : "a timestamp outside the years 0 to 9999");
}

Moment shifted(Moment moment, Interval by) {
  int64_t days = moment.days;
  if (by.months != 0) {
    // Clamped to where the calendar still works and no timestamp reaches.
    const int64_t month =
        std::clamp<int64_t>(month_of(days) + by.months, -20'000 * 12, 30'000 * 12);
    days = std::min(start_of_month(month) + day_of(days), start_of_month(month + 1)) - 1;
  }
  return Moment::after(days + by.days + by.ns / ns_per_day, moment.ns + by.ns % ns_per_day);
}

Operation comparable_midnight() {
  return {
      TypeId::timestamp, by_row([](int64_t days) {
        return moment_of(TypeId::date, days)
            .as(TypeId::timestamp)
            .value_or(days < 0 ? INT64_MIN + (days - first_day) : INT64_MAX - (last_day - days));
      })};
}

Operation comparable_nanoseconds(DataType from, DataType to) {
  return {to, by_row([id = from.id](int64_t value) {
            return Int128(Moment::of(id, value).epoch_ns());
          })};
}

}  // namespace swell::expr
