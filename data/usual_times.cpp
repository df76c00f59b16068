#include "data/usual_times.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>

#include "data/ascii.hpp"
#include "data/spelling.hpp"

namespace swell {
namespace {

constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto weekday_names = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

// Reads from left to right, and remembers if anything was wrong.
class UsualTime {
 public:
  explicit UsualTime(std::string_view text) : rest_(text) {}

  std::optional<std::string> as_iso(DateOrder order) {
    if (name(weekday_names) > 0) separator(", ");
    date(order);
    if (!good_) return std::nullopt;
    std::string iso = fmt::format("{:04}-{:02}-{:02}", year_, month_, day_);
    if (!rest_.empty()) add_time(iso);
    return good_ ? std::optional(iso) : std::nullopt;
  }

 private:
  void date(DateOrder order) {
    month_ = name(month_names);
    if (month_ > 0) {
      separator("-./ ");
      day_ = number(1, 2);
      separator(",-/ ");
      year_ = number(4, 4);
      return;
    }
    const bool year_first = digits() == 4;
    const int first = year_first ? number(4, 4) : number(1, 2);
    const char mark = separator(year_first ? "-/" : "-./ ");
    const int named = name(month_names);
    const int second = named > 0 ? named : number(1, 2);
    require(named > 0 || year_first || (order != DateOrder::unknown && mark != ' '));
    require(separator(",-./ ") == mark || named > 0);
    const bool month_first = named == 0 && !year_first && order == DateOrder::month_first;
    month_ = month_first ? first : second;
    day_ = year_first ? number(1, 2) : month_first ? second : first;
    year_ = year_first ? first : number(4, 4);
  }

  void add_time(std::string& iso) {
    separator("T:, ");
    int hour = number(1, 2);
    require(skip(":"));
    const int minute = number(2, 2);
    const int second = skip(":") ? number(2, 2) : -1;
    std::string_view fraction;
    if (second >= 0 && (skip(".") || skip(","))) require(!(fraction = take(digits())).empty());
    skip_spaces();
    if (const bool after_noon = skip("pm"); after_noon || skip("am")) {
      require(hour >= 1 && hour <= 12);
      hour = hour % 12 + (after_noon ? 12 : 0);
      skip_spaces();
    }
    iso += fmt::format("T{:02}:{:02}:{:02}.{}0", hour, minute, std::max(second, 0), fraction);
    if ((skip("utc") || skip("gmt")) && rest_.empty()) iso += 'Z';
    require(rest_.empty() || !is_digit(rest_[0]));
    iso += rest_;
  }

  // Reads one of the names, or at least three of its first letters. Gives its number from 1, or 0.
  int name(std::span<const std::string_view> names) {
    const size_t letters = leading([](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; });
    for (size_t i = 0; letters >= 3 && i < names.size(); ++i) {
      if (letters <= names[i].size() && skip(names[i].substr(0, letters)))
        return static_cast<int>(i) + 1;
    }
    return 0;
  }

  int number(size_t least, size_t most) {
    const std::string_view text = take(digits());
    require(text.size() >= least && text.size() <= most);
    return good_ ? static_cast<int>(*parse_int64(text)) : 0;
  }

  // One of `marks`, and any spaces after it.
  char separator(std::string_view marks) {
    require(!rest_.empty() && marks.find(rest_[0]) != marks.npos);
    const char mark = good_ ? take(1)[0] : '\0';
    skip_spaces();
    return mark;
  }

  void skip_spaces() {
    while (skip(" ") || skip("\u202F")) continue;
  }

  // In any letter case.
  bool skip(std::string_view word) {
    if (!equal_in_any_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  size_t leading(bool (*is_wanted)(char)) const {
    return static_cast<size_t>(std::ranges::find_if_not(rest_, is_wanted) - rest_.begin());
  }
  size_t digits() const { return leading(is_digit); }
  std::string_view take(size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }
  void require(bool condition) { good_ = good_ && condition; }

  std::string_view rest_;
  bool good_ = true;
  int year_ = 0;
  int month_ = 0;
  int day_ = 0;
};

}  // namespace

std::optional<std::string> usual_time_as_iso(std::string_view text, DateOrder order) {
  return text.size() < 8 ? std::nullopt : UsualTime(text).as_iso(order);
}

}  // namespace swell
