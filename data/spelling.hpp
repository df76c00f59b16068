// How numbers, dates and times are written as text, for readers, writers and casts alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace swell {

inline constexpr int64_t ns_per_second = 1'000'000'000;
inline constexpr int64_t ns_per_day = 86'400 * ns_per_second;

// Rounds down, as times before 1970 need. `divisor` is positive.
constexpr int64_t floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Each parser takes the whole text, with no spaces around it, or gives nothing.

// Decimal digits with an optional sign.
std::optional<int64_t> parse_int64(std::string_view text);
// A finite decimal number, with an optional exponent.
std::optional<double> parse_float64(std::string_view text);
// 2024-03-10, as days since 1970.
std::optional<int64_t> parse_date(std::string_view text);
// ISO 8601, as nanoseconds since 1970: a date alone, or followed by T or a space, hh:mm[:ss[.f]],
// and Z or an offset (UTC without one). Gives nothing outside the years 1677 to 2262, or for a
// fraction finer than a nanosecond.
std::optional<int64_t> parse_timestamp(std::string_view text);

// The start of a day; nothing if a timestamp cannot hold it.
std::optional<int64_t> midnight_of(int64_t days);

void append_int64(std::string& out, int64_t value);
// The shortest digits that read back as the same number.
void append_float64(std::string& out, double value);
void append_date(std::string& out, int64_t days);
// 2024-03-10T05:00:00Z, with as many fraction digits as it needs.
void append_timestamp(std::string& out, int64_t ns);

}  // namespace swell
