// The kinds of window, which say which rows are taken together.
#pragma once

#include <cstdint>
#include <string>

#include "data/time_wait.hpp"

namespace swell {

inline constexpr int64_t max_windows_over_a_row = 100'000;

struct Window {
  enum class Kind {
    whole,  // All of the input.
    time,   // Tumbling, if `every` is `size`, and otherwise sliding.
    session,
    count,
  };

  Kind kind = Kind::whole;
  int64_t size = 0;  // In nanoseconds, months or rows. A session's is its gap.
  int64_t every = 0;
  // The rest are for windows of time. One starts at `origin`, which is less than `every`: so many
  // nanoseconds after 1970, or months after the year 0.
  int64_t origin = 0;
  bool in_months = false;
  int64_t month_starts_at = 0;  // In nanoseconds after midnight on its first day.
  std::string timezone = {};    // UTC if empty.

  bool operator==(const Window&) const = default;
  bool goes_by_time() const { return kind == Kind::time || kind == Kind::session; }
  TimeWait wait() const;

  // For a StateTable.
  std::string meaning() const;
};

}  // namespace swell
