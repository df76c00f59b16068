// A format of strftime and strptime, as DuckDB knows them. It is read once, and then allocates
// nothing. docs/expressions.md lists its conversions.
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
  enum class Use { writing, reading };

  // Throws std::invalid_argument.
  TimeFormat(Text format, Use use);

  bool has(char conversion) const;

  void append(std::string& out, Moment moment) const;
  // In UTC, if the text has an offset. A part that the format lacks is that of 1900-01-01.
  std::optional<Moment> parse(Text text) const;

 private:
  struct Step {
    char letter;
    bool is_conversion;  // Otherwise the letter stands for itself.
    bool padded = true;
  };

  void add_steps(Text format, Use use);

  std::vector<Step> steps_;
};

}  // namespace swell
