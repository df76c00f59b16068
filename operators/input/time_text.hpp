// Dates and times as people write them, and as a query says that they are written.
#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace swell {

// Of 03/04/2024, which is no date while this is unknown.
enum class DateOrder : uint8_t { unknown, day_first, month_first };

class TimeText {
 public:
  TimeText() = default;
  // A source's `timestamp_format` and `timezone`. Throws QueryError.
  TimeText(const std::optional<std::string>& format, const std::optional<std::string>& zone);

  // While the order is unknown, these try the format first.
  std::optional<int64_t> date(std::string_view text, DateOrder order) const;
  std::optional<int64_t> timestamp(std::string_view text, DateOrder order) const;

  bool has_format() const { return !format_.empty(); }
  bool format_lacks_year() const { return has_format() && !format_has_year_; }
  bool is_plain() const { return !has_format() && !zone_; }
  bool fits_format(std::string_view text) const { return by_format(text, {}).has_value(); }
  // Then any integer fits it, so it says nothing of which columns are times.
  bool format_is_a_count() const { return format_ == std::string_view("%s"); }

 private:
  struct Moment {
    int64_t seconds;
    int64_t ns;
  };

  std::optional<Moment> by_format(std::string_view text, cctz::time_zone zone) const;
  std::optional<int64_t> by_iso(std::string_view text) const;

  std::string format_;  // As cctz spells it.
  bool format_has_time_ = false;
  bool format_has_year_ = false;
  std::optional<cctz::time_zone> zone_;
};

}  // namespace swell
