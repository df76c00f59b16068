// A format of strftime and strptime. It is read once, and then allocates nothing.
// docs/reference/expressions.md lists its conversions.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "data/calendar.hpp"

namespace swell {

inline constexpr std::array<Text, 7> day_names{"Sunday",   "Monday", "Tuesday", "Wednesday",
                                               "Thursday", "Friday", "Saturday"};
inline constexpr std::array<Text, 12> month_names{"January",   "February", "March",    "April",
                                                  "May",       "June",     "July",     "August",
                                                  "September", "October",  "November", "December"};

class TimeFormat {
 public:
  enum class Use {
    writing,  // These two are DuckDB's.
    reading,
    // POSIX's strptime, for a source. It also has %E for an optional fraction with its mark, and %Z
    // for an optional zone, which is an abbreviation, an offset or both.
    posix,
  };

  struct Reading {
    Moment moment;    // In UTC, if the text has an offset.
    bool has_offset;  // The text has an offset, or is a count since 1970.
    Text zone;        // An abbreviation other than UTC's, if the text has one.
  };

  // Throws std::invalid_argument.
  TimeFormat(Text format, Use use);

  bool has(char conversion) const;

  void append(std::string& out, Moment moment) const;
  // A part that the format lacks is that of midnight on 1 January of `year`.
  std::optional<Reading> parse(Text text, int year = 1900) const;

 private:
  struct Step {
    char letter;
    bool is_conversion;  // Otherwise the letter stands for itself.
    bool padded = true;
  };

  void add_steps(Text format);

  Use use_;
  std::vector<Step> steps_;
};

}  // namespace swell
