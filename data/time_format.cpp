#include "data/time_format.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "data/ascii.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"

namespace swell {

namespace {

constexpr auto shorthands = std::to_array<std::pair<char, Text>>({{'c', "%Y-%m-%d %H:%M:%S"},
                                                                  {'x', "%Y-%m-%d"},
                                                                  {'F', "%Y-%m-%d"},
                                                                  {'X', "%H:%M:%S"},
                                                                  {'T', "%H:%M:%S"},
                                                                  {'h', "%b"}});

// The parts of a moment, as strftime and strptime name them.
struct TimeParts {
  int64_t year = 1900;
  int64_t month = 1;
  int64_t day = 1;
  int64_t day_of_year = 0;  // If it is given.
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  int64_t ns = 0;
  int64_t half_of_day = 0;  // 1 for AM and 2 for PM, if either is given.
  int64_t offset_minutes = 0;

  std::optional<Moment> moment() const {
    auto days = day_of_year > 0 ? date_from(year, 1, 1) : date_from(year, month, day);
    if (days && day_of_year > 0) *days += day_of_year - 1;
    if (!days || year_of(*days) != year || (half_of_day > 0 && hour > 12)) return std::nullopt;
    const int64_t hours = half_of_day > 0 ? hour % 12 + (half_of_day - 1) * 12 : hour;
    return Moment::after(
        *days, ((hours * 60 + minute - offset_minutes) * 60 + second) * ns_per_second + ns);
  }
};

class PartReader {
 public:
  explicit PartReader(Text text) : rest_(text) { skip_spaces(); }

  const TimeParts& parts() const { return parts_; }

  bool at_end() {
    skip_spaces();
    return rest_.empty();
  }

  // A space stands for any run of spaces.
  bool literal(char letter) {
    if (!expr::is_space(letter)) return skip(letter);
    return skip_spaces();
  }

  bool conversion(char letter) {
    int64_t unused = 0;
    switch (letter) {
      case 'Y':
        return number(parts_.year, 4, 0, 9999);
      case 'y':
        return number(parts_.year, 2, 0, 99) && (parts_.year += parts_.year < 69 ? 2000 : 1900) > 0;
      case 'm':
        return number(parts_.month, 2, 1, 12);
      case 'e':
        skip_spaces();
        [[fallthrough]];
      case 'd':
        return number(parts_.day, 2, 1, 31);
      case 'j':
        return number(parts_.day_of_year, 3, 1, 366);
      case 'H':
        return number(parts_.hour, 2, 0, 23);
      case 'I':
        return number(parts_.hour, 2, 1, 12);
      case 'M':
        return number(parts_.minute, 2, 0, 59);
      case 'S':
        return number(parts_.second, 2, 0, 59);
      case 'g':
      case 'f':
      case 'n':
        return fraction(letter == 'g' ? 3 : letter == 'f' ? 6 : 9);
      case 'a':
      case 'A':
        return name(unused, day_names, letter == 'a' ? 3 : Text::npos);
      case 'b':
      case 'B':
        return name(parts_.month, month_names, letter == 'b' ? 3 : Text::npos);
      case 'p':
        return name(parts_.half_of_day, std::array<Text, 2>{"AM", "PM"}, 2);
      case 'z':
        return offset();
      default:
        return name(unused, std::array<Text, 2>{"UTC", "GMT"}, 3);
    }
  }

 private:
  bool skip(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool skip_spaces() {
    const size_t before = rest_.size();
    while (!rest_.empty() && expr::is_space(rest_[0])) rest_.remove_prefix(1);
    return rest_.size() < before;
  }

  bool number(int64_t& value, size_t most_digits, int64_t least, int64_t most) {
    size_t digits = 0;
    for (value = 0; digits < std::min(most_digits, rest_.size()) && is_digit(rest_[digits]);
         ++digits)
      value = value * 10 + (rest_[digits] - '0');
    rest_.remove_prefix(digits);
    return digits > 0 && value >= least && value <= most;
  }

  bool fraction(size_t most_digits) {
    const size_t before = rest_.size();
    if (!number(parts_.ns, most_digits, 0, ns_per_second)) return false;
    for (size_t digits = before - rest_.size(); digits < 9; ++digits) parts_.ns *= 10;
    return true;
  }

  // `place` counts from 1.
  bool name(int64_t& place, std::span<const Text> names, size_t letters) {
    for (place = 1; const Text full : names) {
      const Text wanted = full.substr(0, letters);
      if (equal_in_any_case(rest_.substr(0, wanted.size()), wanted))
        return rest_.remove_prefix(wanted.size()), true;
      ++place;
    }
    return false;
  }

  bool offset() {
    if (skip('Z')) return true;
    const bool west = skip('-');
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!(west || skip('+')) || !number(hours, 2, 0, 99)) return false;
    if ((skip(':') || (!rest_.empty() && is_digit(rest_[0]))) && !number(minutes, 2, 0, 59))
      return false;
    parts_.offset_minutes = (hours * 60 + minutes) * (west ? -1 : 1);
    return true;
  }

  Text rest_;
  TimeParts parts_;
};

void append_padded(std::string& out, int64_t number, size_t width) {
  std::array<char, 20> digits;
  size_t first = digits.size();
  if (number < 0) out += '-';
  for (number = std::abs(number); number > 0 || first + width > digits.size(); number /= 10)
    digits[--first] = static_cast<char>('0' + number % 10);
  for (; first < digits.size(); ++first) out += digits[first];
}

}  // namespace

TimeFormat::TimeFormat(Text format, Use use) { add_steps(format, use); }

void TimeFormat::add_steps(Text format, Use use) {
  const Text known = use == Use::writing ? "aAbBdefgGHIjmMnpSuUVwWyYzZ" : "aAbBdefgHIjmMnpSyYzZ";
  for (size_t at = 0; at < format.size(); ++at) {
    const bool is_space_again =
        use == Use::reading && expr::is_space(format[at]) &&
        (at == 0 || expr::is_space(format[at - 1]) || at + 1 == format.size());
    if (is_space_again) continue;
    if (format[at] != '%' || format.substr(at).starts_with("%%")) {
      steps_.push_back({format[at], false});
      at += format[at] == '%' ? 1 : 0;
      continue;
    }
    const size_t start = at++;
    const bool padded = !format.substr(at).starts_with('-');
    at += padded ? 0 : 1;
    const char letter = at < format.size() ? format[at] : '%';
    if (const auto* found = std::ranges::find(shorthands, letter, &std::pair<char, Text>::first);
        found != shorthands.end()) {
      add_steps(found->second, use);
    } else if (known.find(letter) != Text::npos) {
      steps_.push_back({letter, true, padded});
    } else {
      throw std::invalid_argument(quote(format.substr(start, at + 1 - start)) +
                                  " is not one of the conversions of " +
                                  (use == Use::writing ? "strftime" : "strptime"));
    }
  }
}

bool TimeFormat::has(char conversion) const {
  return std::ranges::any_of(
      steps_, [=](Step step) { return step.is_conversion && step.letter == conversion; });
}

void TimeFormat::append(std::string& out, Moment moment) const {
  const auto [days, ns] = moment;
  const auto date = civil(days);
  const int64_t year = static_cast<int>(date.year());
  const auto month = static_cast<unsigned>(date.month());
  const int64_t second = ns / ns_per_second;
  const auto weekday = [day = days] { return weekday_of(day); };
  for (const Step step : steps_) {
    const auto put = [&](int64_t number, size_t width) {
      append_padded(out, number, step.padded ? width : 1);
    };
    switch (step.is_conversion ? step.letter : 0) {
        // clang-format off
      case 'Y': put(year, 4); break;
      case 'y': put(year % 100, 2); break;
      case 'G': put(iso_year_of(days), 4); break;
      case 'm': put(month, 2); break;
      case 'B': out += month_names.at(month - 1); break;
      case 'b': out += month_names.at(month - 1).substr(0, 3); break;
      case 'V': put(iso_week_of(days), 2); break;
      case 'U': put((day_of_year(days) + 6 - weekday()) / 7, 2); break;
      case 'W': put((day_of_year(days) + 6 - (weekday() + 6) % 7) / 7, 2); break;
      case 'j': put(day_of_year(days), 3); break;
      case 'd': put(static_cast<unsigned>(date.day()), 2); break;
      case 'e': append_padded(out.append(day_of(days) < 10 ? " " : ""), day_of(days), 1); break;
      case 'A': out += day_names.at(static_cast<size_t>(weekday())); break;
      case 'a': out += day_names.at(static_cast<size_t>(weekday())).substr(0, 3); break;
      case 'w': put(weekday(), 1); break;
      case 'u': put((weekday() + 6) % 7 + 1, 1); break;
      case 'H': put(second / 3600, 2); break;
      case 'I': put((second / 3600 + 11) % 12 + 1, 2); break;
      case 'p': out += second < 43'200 ? "AM" : "PM"; break;
      case 'M': put(second / 60 % 60, 2); break;
      case 'S': put(second % 60, 2); break;
      case 'g': put(ns % ns_per_second / 1'000'000, 3); break;
      case 'f': put(ns % ns_per_second / 1'000, 6); break;
      case 'n': put(ns % ns_per_second, 9); break;
      case 'z': out += "+00"; break;
      case 'Z': break;
      default: out += step.letter;
        // clang-format on
    }
  }
}

std::optional<Moment> TimeFormat::parse(Text text) const {
  PartReader reader(text);
  for (const Step step : steps_) {
    if (!(step.is_conversion ? reader.conversion(step.letter) : reader.literal(step.letter)))
      return std::nullopt;
  }
  return reader.at_end() ? reader.parts().moment() : std::nullopt;
}

}  // namespace swell
