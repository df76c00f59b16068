#include "data/time_format.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "data/ascii.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"

namespace swell {

namespace {

using Shorthand = std::pair<char, Text>;

// Empty unless the conversion stands for several others.
Text spelt_out(char conversion, TimeFormat::Use use) {
  constexpr auto posix = std::to_array<Shorthand>({{'c', "%a %b %e %T %Y"},
                                                   {'D', "%m/%d/%y"},
                                                   {'x', "%D"},
                                                   {'R', "%H:%M"},
                                                   {'r', "%I:%M:%S %p"},
                                                   {'k', " %H"},
                                                   {'l', " %I"},
                                                   {'n', " "},
                                                   {'t', " "}});
  constexpr auto common = std::to_array<Shorthand>({{'c', "%F %T"},
                                                    {'x', "%F"},
                                                    {'F', "%Y-%m-%d"},
                                                    {'X', "%T"},
                                                    {'T', "%H:%M:%S"},
                                                    {'h', "%b"}});
  const auto find_among = [conversion](std::span<const Shorthand> all) {
    const auto found = std::ranges::find(all, conversion, &Shorthand::first);
    return found == all.end() ? Text() : found->second;
  };
  const Text own = use == TimeFormat::Use::posix ? find_among(posix) : Text();
  return own.empty() ? find_among(common) : own;
}

// The parts of a moment, as strftime and strptime name them.
struct TimeParts {
  int64_t year;
  int64_t century = -1;  // If it is given.
  int64_t month = 1;
  int64_t day = 1;
  int64_t day_of_year = 0;  // If it is given.
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  int64_t ns = 0;
  int64_t half_of_day = 0;  // 1 for AM and 2 for PM, if either is given.
  std::optional<int64_t> offset_seconds = {};
  std::optional<int64_t> epoch_seconds = {};
  Text zone = {};

  std::optional<Moment> moment() const {
    if (epoch_seconds) {
      return Moment{floor_divide(*epoch_seconds, 86'400),
                    floor_modulo(*epoch_seconds, 86'400) * ns_per_second + ns};
    }
    const int64_t full_year = century < 0 ? year : century * 100 + year % 100;
    auto days = day_of_year > 0 ? date_from(full_year, 1, 1) : date_from(full_year, month, day);
    if (days && day_of_year > 0) *days += day_of_year - 1;
    if (!days || year_of(*days) != full_year || (half_of_day > 0 && hour > 12)) return std::nullopt;
    const int64_t hours = half_of_day > 0 ? hour % 12 + (half_of_day - 1) * 12 : hour;
    const int64_t seconds = (hours * 60 + minute) * 60 + second - offset_seconds.value_or(0);
    return Moment::after(*days, seconds * ns_per_second + ns);
  }
};

class PartReader {
 public:
  PartReader(Text text, int year) : rest_(text), parts_{year} { skip_spaces(); }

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

  // POSIX needs no space where the format has one, and takes a name at either length.
  bool posix_literal(char letter) { return literal(letter) || expr::is_space(letter); }

  bool posix_conversion(char letter) {
    int64_t unused = 0;
    switch (letter) {
      case 'Y': {
        const size_t before = rest_.size();
        return conversion(letter) && before - rest_.size() == 4;
      }
      case 'C':
        return number(parts_.century, 2, 0, 99);
      case 'a':
      case 'A':
        return conversion('A') || conversion('a');
      case 'b':
      case 'B':
        return conversion('B') || conversion('b');
      case 'u':
      case 'w':
        return number(unused, 1, 0, 7);
      case 'I':
      case 'y':
        skip_spaces();
        return conversion(letter);
      case 'S':
        return number(parts_.second, 2, 0, 60);
      case 'p':
        if (!conversion(letter)) return false;
        if (parts_.hour > 12 && parts_.half_of_day == 2) parts_.half_of_day = 0;
        return true;
      case 's':
        return count_of_seconds();
      case 'E':
        return !(skip('.') || skip(',')) || posix_conversion('f');
      case 'f':
        fraction(9);
        while (!rest_.empty() && is_digit(rest_[0])) rest_.remove_prefix(1);
        return true;
      case 'Z':
        return any_zone();
      default:
        return conversion(letter);
    }
  }

 private:
  bool count_of_seconds() {
    const bool negative = skip('-');
    int64_t seconds = 0;
    if (!number(seconds, 18, 0, INT64_MAX)) return false;
    parts_.epoch_seconds = negative ? -seconds : seconds;
    return true;
  }

  // CET, +0100, GMT+0100 or +0100 CET.
  bool any_zone() {
    const auto letters = [this] {
      const Text word = rest_.substr(0, rest_.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
      rest_.remove_prefix(word.size());
      return word;
    };
    const Text word = letters();
    const bool is_utc = word == "UTC" || word == "GMT" || word == "Z";
    if (is_utc) parts_.offset_seconds = 0;
    if (!is_utc && !word.empty()) parts_.zone = word;
    if (!rest_.starts_with('+') && !rest_.starts_with('-')) return true;
    if (!offset()) return false;
    skip_spaces();
    // Go repeats the offset of a zone that has no abbreviation.
    return !letters().empty() || rest_.find_first_of("+-") != 0 || offset();
  }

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
    parts_.offset_seconds = 0;
    if (skip('Z') || skip('z')) return true;
    const bool west = skip('-');
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!(west || skip('+')) || !number(hours, 2, 0, 99)) return false;
    if ((skip(':') || (!rest_.empty() && is_digit(rest_[0]))) && !number(minutes, 2, 0, 59))
      return false;
    parts_.offset_seconds = (hours * 60 + minutes) * (west ? -60 : 60);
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

TimeFormat::TimeFormat(Text format, Use use) : use_(use) { add_steps(format); }

void TimeFormat::add_steps(Text format) {
  const Text known = use_ == Use::writing   ? "aAbBdefgGHIjmMnpSuUVwWyYzZ"
                     : use_ == Use::reading ? "aAbBdefgHIjmMnpSyYzZ"
                                            : "aAbBCdeEfHIjmMpsSuwyYzZ";
  for (size_t at = 0; at < format.size(); ++at) {
    const bool is_space_again =
        use_ == Use::reading && expr::is_space(format[at]) &&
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
    if (const Text others = spelt_out(letter, use_); !others.empty()) {
      add_steps(others);
    } else if (known.find(letter) != Text::npos) {
      steps_.push_back({letter, true, padded});
    } else {
      throw std::invalid_argument(quote(format.substr(start, at + 1 - start)) +
                                  " is not one of the conversions of " +
                                  (use_ == Use::writing ? "strftime" : "strptime"));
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

std::optional<TimeFormat::Reading> TimeFormat::parse(Text text, int year) const {
  PartReader reader(text, year);
  for (const auto [letter, is_conversion, padded] : steps_) {
    const bool fits =
        use_ == Use::posix
            ? (is_conversion ? reader.posix_conversion(letter) : reader.posix_literal(letter))
            : (is_conversion ? reader.conversion(letter) : reader.literal(letter));
    if (!fits) return std::nullopt;
  }
  const TimeParts& parts = reader.parts();
  const auto moment = reader.at_end() ? parts.moment() : std::nullopt;
  if (!moment) return std::nullopt;
  return Reading{*moment, parts.offset_seconds || parts.epoch_seconds, parts.zone};
}

}  // namespace swell
