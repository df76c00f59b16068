// What the functions of dates and timestamps share.
#pragma once

#include <array>

#include "data/calendar.hpp"
#include "expr/evaluate/operation.hpp"

namespace swell::expr {

// In the order in which a string literal prefers them.
inline constexpr std::array moment_types{TypeId::timestamp, TypeId::timestamp_us, TypeId::date};

// What a date becomes when it gains a time of day. A timestamp keeps its kind.
constexpr TypeId timestamp_for(TypeId type) {
  return type == TypeId::date ? TypeId::timestamp : type;
}

[[noreturn]] void refuse_range(TypeId type);

// Both throw Fault outside the range of the type.
inline Moment moment_of(TypeId type, int64_t value) {
  const Moment moment = Moment::of(type, value);
  if (moment.days < first_day || moment.days > last_day) refuse_range(type);
  return moment;
}
inline int64_t value_of(Moment moment, TypeId type) {
  const auto value = moment.as(type);
  if (!value) refuse_range(type);
  return *value;
}

// The day of the month stays, unless the new month is shorter. A result that is far out of range
// is only roughly right.
Moment shifted(Moment moment, Interval by);

// Turns a date into a timestamp only to compare it. Dates that no timestamp holds keep their order
// within the last milliseconds of the range, so that 9999-12-31 can stand for "never".
Operation comparable_midnight();
// Turns any moment into its nanoseconds since 1970, as a wide decimal.
Operation comparable_nanoseconds(DataType from, DataType to);

}  // namespace swell::expr
