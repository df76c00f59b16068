#include "data/spelling.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include <fmt/compile.h>

#include "data/calendar.hpp"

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

  int64_t clock_ns(int last_hour) {
    int64_t seconds = number(2, last_hour) * 3600;
    require(skip(':'));
    seconds += number(2, 59) * 60;
    if (!skip(':')) return seconds * ns_per_second;
    seconds += number(2, 59);
    return seconds * ns_per_second + (skip('.') || skip(',') ? fraction_ns() : 0);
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

template <class Format, class... Values>
void append(std::string& out, const Format& format, Values... values) {
  std::array<char, 48> text;
  const char* end = fmt::format_to(text.data(), format, values...);
  out.append(text.data(), static_cast<size_t>(end - text.data()));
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

[[gnu::flatten]] std::optional<Moment> parse_moment(std::string_view text) {
  Fields fields(text);
  Moment moment{fields.days(), 0};
  if (!fields.at_end()) {
    fields.require(fields.skip('T') || fields.skip(' ') || fields.skip('t'));
    moment.ns = fields.clock_ns(23);
    if (const int offset = fields.offset_seconds(); offset != 0)
      moment = Moment::after(moment.days, moment.ns - offset * ns_per_second);
  }
  return fields.good() && fields.at_end() ? std::optional(moment) : std::nullopt;
}

std::optional<int64_t> parse_clock(std::string_view text) {
  Fields fields(text);
  const int64_t ns = fields.clock_ns(24);
  return fields.good() && fields.at_end() && ns <= ns_per_day ? std::optional(ns) : std::nullopt;
}

bool parse_blob(std::string_view text, std::string& bytes) {
  bytes.clear();
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<uint8_t>(text[at]);
    if (byte > 0x7f) return false;
    if (byte == '\\') {
      if (text.size() - at < 4 || text[at + 1] != 'x') return false;
      const char* digits = &text[at + 2];
      if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return false;
      at += 3;
    }
    bytes += static_cast<char>(byte);
  }
  return true;
}

void append_int64(std::string& out, int64_t value) { append(out, FMT_COMPILE("{}"), value); }

void append_float64(std::string& out, double value) { append(out, FMT_COMPILE("{}"), value); }

void append_date(std::string& out, int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  append(out, FMT_COMPILE("{:04}-{:02}-{:02}"), static_cast<int>(date.year()),
         static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

void append_clock(std::string& out, int64_t ns) {
  if (ns < 0) out += '-';
  const int64_t seconds = std::abs(ns / ns_per_second);
  append(out, FMT_COMPILE("{:02}:{:02}:{:02}"), seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (const int64_t fraction = std::abs(ns % ns_per_second); fraction != 0) {
    append(out, FMT_COMPILE(".{:09}"), fraction);
    out.erase(out.find_last_not_of('0') + 1);
  }
}

void append_moment(std::string& out, Moment moment) {
  append_date(out, moment.days);
  append_clock(out += 'T', moment.ns);
  out += 'Z';
}

void append_blob(std::string& out, std::string_view bytes) {
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '\\' && c != '\'' && c != '"') {
      out += c;
    } else {
      append(out, FMT_COMPILE("\\x{:02X}"), static_cast<uint8_t>(c));
    }
  }
}

}  // namespace swell
