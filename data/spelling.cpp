#include "data/spelling.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include <fmt/compile.h>

namespace swell {
namespace {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Reads the fields of a date or time from left to right, and remembers if any was wrong.
class Fields {
 public:
  explicit Fields(std::string_view text) : rest_(text) {}

  bool good() const { return good_; }
  bool at_end() const { return rest_.empty(); }

  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void require(bool condition) { good_ &= condition; }

  int number(size_t digits, int most) {
    require(rest_.size() >= digits);
    if (!good_) return 0;
    int value = 0;
    for (size_t i = 0; i < digits; ++i) {
      require(is_digit(rest_[0]));
      value = value * 10 + take_digit();
    }
    require(value <= most);
    return good_ ? value : 0;
  }

  int64_t days() {
    const std::chrono::year year(number(4, 9999));
    require(skip('-'));
    const std::chrono::month month(static_cast<unsigned>(number(2, 12)));
    require(skip('-'));
    const auto date = year / month / number(2, 31);
    require(date.ok());
    return good_ ? std::chrono::sys_days(date).time_since_epoch().count() : 0;
  }

  int64_t fraction_ns() {
    require(at_digit());
    int64_t ns = 0;
    for (int64_t place = ns_per_second / 10; at_digit(); place /= 10) {
      const int digit = take_digit();
      require(place > 0 || digit == 0);
      ns += digit * place;
    }
    return ns;
  }

  int offset_seconds() {
    if (at_end() || skip('Z') || skip('z')) return 0;
    skip(' ');
    const bool west = skip('-');
    require(west || skip('+'));
    int minutes = number(2, 23) * 60;
    if (skip(':') || !at_end()) minutes += number(2, 59);
    return minutes * (west ? -60 : 60);
  }

 private:
  bool at_digit() const { return !rest_.empty() && is_digit(rest_[0]); }
  int take_digit() {
    const int digit = rest_[0] - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  std::string_view rest_;
  bool good_ = true;
};

std::optional<int64_t> to_ns(int64_t count, int64_t unit_ns, int64_t extra_ns) {
  __extension__ const __int128 ns = static_cast<__int128>(count) * unit_ns + extra_ns;
  if (ns < INT64_MIN || ns > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(ns);
}

template <class Format, class... Values>
void append(std::string& out, const Format& format, Values... values) {
  std::array<char, 48> text;
  out.append(text.data(), fmt::format_to(text.data(), format, values...));
}

}  // namespace

std::optional<int64_t> parse_int64(std::string_view text) { return parse_number<int64_t>(text); }

std::optional<double> parse_float64(std::string_view text) {
  const auto value = parse_number<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

[[gnu::flatten]] std::optional<int64_t> parse_date(std::string_view text) {
  Fields fields(text);
  const int64_t days = fields.days();
  return fields.good() && fields.at_end() ? std::optional(days) : std::nullopt;
}

[[gnu::flatten]] std::optional<int64_t> parse_timestamp(std::string_view text) {
  Fields fields(text);
  int64_t seconds = fields.days() * 86'400;
  int64_t fraction = 0;
  if (!fields.at_end()) {
    fields.require(fields.skip('T') || fields.skip(' ') || fields.skip('t'));
    seconds += fields.number(2, 23) * 3600;
    fields.require(fields.skip(':'));
    seconds += fields.number(2, 59) * 60;
    if (fields.skip(':')) {
      seconds += fields.number(2, 59);
      if (fields.skip('.') || fields.skip(',')) fraction = fields.fraction_ns();
    }
    seconds -= fields.offset_seconds();
  }
  if (!fields.good() || !fields.at_end()) return std::nullopt;
  return to_ns(seconds, ns_per_second, fraction);
}

std::optional<int64_t> midnight_of(int64_t days) { return to_ns(days, ns_per_day, 0); }

void append_int64(std::string& out, int64_t value) { append(out, FMT_COMPILE("{}"), value); }

void append_float64(std::string& out, double value) { append(out, FMT_COMPILE("{}"), value); }

void append_date(std::string& out, int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  append(out, FMT_COMPILE("{:04}-{:02}-{:02}"), static_cast<int>(date.year()),
         static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

void append_timestamp(std::string& out, int64_t ns) {
  append_date(out, floor_divide(ns, ns_per_day));
  const int64_t of_day = (ns % ns_per_day + ns_per_day) % ns_per_day;
  const int64_t seconds = of_day / ns_per_second;
  append(out, FMT_COMPILE("T{:02}:{:02}:{:02}"), seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (const int64_t fraction = of_day % ns_per_second; fraction != 0) {
    append(out, FMT_COMPILE(".{:09}"), fraction);
    out.erase(out.find_last_not_of('0') + 1);
  }
  out += 'Z';
}

}  // namespace swell
