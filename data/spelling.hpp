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

constexpr int64_t floor_modulo(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Each parser takes the whole text, with no spaces around it, or gives nothing.

// DecimalMark digits with an optional sign.
std::optional<int64_t> parse_int64(std::string_view text);
// A finite decimal number, with an optional exponent.
std::optional<double> parse_float64(std::string_view text);
// 2024-03-10, as days since 1970.
std::optional<int64_t> parse_date(std::string_view text);
// hh:mm[:ss[.f]] up to 24:00, as nanoseconds since midnight.
std::optional<int64_t> parse_clock(std::string_view text);
// ASCII, in which \xAB stands for any byte. False for any other text.
bool parse_blob(std::string_view text, std::string& bytes);

void append_int64(std::string& out, int64_t value);
// The shortest digits that read back as the same number.
void append_float64(std::string& out, double value);
void append_date(std::string& out, int64_t days);
// 05:00:00, with as many fraction digits as it needs. It may have a sign, and any number of hours.
void append_clock(std::string& out, int64_t ns);
void append_blob(std::string& out, std::string_view bytes);

}  // namespace swell
