// Dates and times as people write them, and as a query says that they are written.
#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "data/time_format.hpp"
#include "data/time_sequence.hpp"

namespace swell {

// The order of day and month in a date such as 03/04/2024, which is refused while it is unknown.
enum class DateOrder : uint8_t { unknown, day_first, month_first };

class TimeText {
 public:
  TimeText() = default;
  // A source's `timestamp_format` and `timezone`. Throws QueryError.
  TimeText(const std::optional<std::string>& format, const std::optional<std::string>& zone);

  // For read_date() and read_timestamp(). The format is tried first, unless an order is given.
  // Without a `sequence`, each time is read as if it were the first.
  std::optional<int64_t> date(Text text, DateOrder order, TimeSequence* sequence = nullptr) const;
  std::optional<Moment> timestamp(Text text, DateOrder order, TimeSequence* sequence) const;
  // What date(1), Go, Java and JavaScript print, and the basic form of ISO 8601.
  std::optional<Moment> printed(Text text, TimeSequence* sequence) const;

  bool has_format() const { return format_.has_value(); }
  bool format_lacks_year() const { return format_has_day_ && !format_has_year_; }
  bool format_lacks_date() const { return format_ && !format_has_day_ && !format_has_year_; }
  bool is_plain() const { return !format_ && !zone_; }
  bool fits_format(Text text) const { return in_leap_year(text).has_value(); }
  // By the format alone, with `leap_year` for a year that it lacks.
  std::optional<Moment> in_leap_year(Text text) const;
  // Any integer fits the format %s, so it cannot show which columns are times.
  bool format_is_a_count() const { return format_is_a_count_; }

 private:
  std::optional<TimeFormat::Reading> by_format(Text text, TimeSequence* sequence) const;
  std::optional<Moment> by_iso(Text text, TimeSequence* sequence) const;
  Moment in_zone(Moment reading, TimeSequence* sequence) const;

  std::optional<TimeFormat> format_;
  bool format_has_time_ = false;
  bool format_has_day_ = false;
  bool format_has_year_ = false;
  bool format_is_a_count_ = false;
  std::optional<cctz::time_zone> zone_;
};

}  // namespace swell
