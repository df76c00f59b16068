// The fast path for the times that most cells hold. read_timestamp() gives the same values, and
// takes the other spellings.
#pragma once

#include <array>
#include <cstring>

#include "data/calendar.hpp"
#include "format/cell/short_number.hpp"

namespace swell {

// 2024-03-10T05:00:00, with a space or the T, and perhaps a fraction and a Z.
class ShortTimestamps {
 public:
  // False for any other text, and for years near the ends of the type.
  bool read(std::string_view text, int64_t& ns) {
    if (text.size() < whole_bytes) return false;
    if (std::memcmp(text.data(), last_text_.data(), whole_bytes) != 0 && !read_second(text))
      return false;
    text.remove_prefix(whole_bytes);
    if (text.ends_with('Z')) text.remove_suffix(1);
    ns = last_ns_;
    if (text.empty()) return true;

    if (text[0] != '.' || text.size() == 1 || text.size() > 10) return false;
    const std::string_view most = text.substr(1, 8);
    const int64_t fraction = read_few_digits(most);
    const char ninth = text.size() == 10 ? text[9] : '0';
    constexpr static std::array<int64_t, 9> units{
        0, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1000, 100, 10};
    ns += fraction * units[most.size()] + (ninth - '0');
    return fraction >= 0 && is_digit(ninth);
  }

 private:
  static constexpr size_t whole_bytes = 19;

  bool read_second(std::string_view text) {
    if (text[4] != '-' || text[7] != '-' || (text[10] != 'T' && text[10] != ' ') ||
        text[13] != ':' || text[16] != ':')
      return false;
    bool are_digits = true;
    const auto digit = [&](size_t at) {
      const auto value = static_cast<unsigned>(text[at] - '0');
      are_digits &= value < 10;
      return value;
    };
    const auto pair = [&](size_t at) { return 10 * digit(at) + digit(at + 1); };
    const unsigned year = 100 * pair(0) + pair(2);
    const unsigned month = pair(5);
    const unsigned day = pair(8);
    const unsigned hour = pair(11);
    const unsigned minute = pair(14);
    const unsigned second = pair(17);
    if (!are_digits || year < 1700 || year > 2200 || hour > 23 || minute > 59 || second > 59)
      return false;
    const auto days = date_from(year, month, day);
    if (!days) return false;
    text.copy(last_text_.data(), whole_bytes);
    last_ns_ = (((*days * 24 + hour) * 60 + minute) * 60 + second) * ns_per_second;
    return true;
  }

  // The last whole second that was read, which the next row of a fast stream mostly shares.
  std::array<char, whole_bytes + 1> last_text_{"1970-01-01T00:00:00"};
  int64_t last_ns_ = 0;
};

}  // namespace swell
