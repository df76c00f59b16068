// The fast path for the times that most cells hold. read_timestamp() gives the same values, and
// takes the other spellings.
#pragma once

#include "data/calendar.hpp"

namespace swell {

// 2024-03-10T05:00:00, with a space or the T, and perhaps a fraction and a Z. False for any other
// text, and for years near the ends of the type.
inline bool read_short_timestamp(std::string_view text, int64_t& ns) {
  constexpr size_t whole_bytes = 19;
  if (text.size() < whole_bytes || text[4] != '-' || text[7] != '-' ||
      (text[10] != 'T' && text[10] != ' ') || text[13] != ':' || text[16] != ':')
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

  if (text.back() == 'Z') text.remove_suffix(1);
  int64_t fraction = 0;
  if (text.size() > whole_bytes) {
    if (text[whole_bytes] != '.' || text.size() == whole_bytes + 1 ||
        text.size() > whole_bytes + 10)
      return false;
    for (size_t at = whole_bytes + 1; at < whole_bytes + 10; ++at)
      fraction = 10 * fraction + (at < text.size() ? digit(at) : 0);
  }
  if (!are_digits || year < 1700 || year > 2200 || hour > 23 || minute > 59 || second > 59)
    return false;
  const auto days = date_from(year, month, day);
  if (!days) return false;
  ns = (((*days * 24 + hour) * 60 + minute) * 60 + second) * ns_per_second + fraction;
  return true;
}

}  // namespace swell
