// Which rows are taken together.
#pragma once

#include <cstdint>
#include <string>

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
  int64_t size = 0;  // In nanoseconds, or rows. A session's is its gap.
  int64_t every = 0;
  std::string timezone = {};  // Of tumbling windows. UTC if empty.

  bool goes_by_time() const { return kind == Kind::time || kind == Kind::session; }
};

}  // namespace swell
