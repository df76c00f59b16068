// Dates and times as people write them, and as a query says that they are written.
#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "data/calendar.hpp"

namespace swell {

// The order of day and month in a date such as 03/04/2024, which is refused while it is unknown.
enum class DateOrder : uint8_t { unknown, day_first, month_first };

class TimeText {
 public:
  TimeText() = default;
  // A source's `timestamp_format` and `timezone`. Throws QueryError.
  TimeText(const std::optional<std::string>& format, const std::optional<std::string>& zone);

  // For read_date() and read_timestamp(). The format is tried first, unless an order is given.
  std::optional<int64_t> date(std::string_view text, DateOrder order) const;
  std::optional<Moment> timestamp(std::string_view text, DateOrder order) const;

  bool has_format() const { return !format_.empty(); }
  bool format_lacks_year() const { return has_format() && !format_has_year_; }
  bool is_plain() const { return !has_format() && !zone_; }
  bool fits_format(std::string_view text) const { return by_format(text, {}).has_value(); }
  // Any integer fits the format %s, so it cannot show which columns are times.
  bool format_is_a_count() const { return format_ == std::string_view("%s"); }

 private:
  std::optional<Moment> by_format(std::string_view text, cctz::time_zone zone) const;
  std::optional<Moment> by_iso(std::string_view text) const;

  std::string format_;  // As cctz spells it.
  bool format_has_time_ = false;
  bool format_has_year_ = false;
  std::optional<cctz::time_zone> zone_;
};

}  // namespace swell
