// What the order of a column's times says, where one time alone does not: the year that a log
// leaves out, and which of two hours a local clock means on the night when it is put back.
#pragma once

#include <optional>
#include <set>

#include "data/calendar.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

// A time with no year is read in this one, which has every day, and then moved.
inline constexpr int leap_year = 2000;

struct YearPlan {
  std::optional<int> first = {};  // The year of the first time. By default, the latest that fits.
  bool is_ordered = true;         // If not, each time has the latest year that fits it.

  void save(ByteWriter& out) const;
  void load(ByteReader& in);
};

// Counts the New Years between times in `leap_year`.
class YearCounter {
 public:
  // The years since the first time.
  int advance(Moment time);
  bool is_ordered() const { return is_ordered_; }

  void save(ByteWriter& out) const;
  void load(ByteReader& in);

 private:
  std::optional<int64_t> last_day_;
  int years_ = 0;
  bool is_ordered_ = true;
};

// Finds the latest years that fit a sample of times in `leap_year`: none is in the future, and each
// 29 February is in a leap year.
class YearSurvey {
 public:
  void observe(Moment time);
  YearPlan plan(int64_t today = current_day()) const;

 private:
  static int64_t current_day();

  YearCounter counter_;
  std::optional<std::pair<int, int64_t>> latest_;  // Its years since the first time, and its day.
  std::set<int> leap_years_;                       // Likewise since the first.
};

class TimeSequence {
 public:
  // Unless it `tells_hours`, a time that came twice is the earlier.
  explicit TimeSequence(YearPlan years = {}, bool tells_hours = true)
      : years_(years), tells_hours_(tells_hours) {}

  // The year of the next time, which is given in `leap_year`.
  int year_of(Moment time);
  // The next time, in seconds since 1970. The two differ if the clock showed its reading twice.
  int64_t choose(int64_t earlier, int64_t later);

  void save(ByteWriter& out) const;
  void load(ByteReader& in);

 private:
  YearPlan years_;
  YearCounter counter_;

  bool tells_hours_;
  bool is_in_later_hour_ = false;
  bool has_warned_ = false;
  std::optional<int64_t> last_;
  int64_t last_step_ = 0;
  int64_t fall_ =
      -1;  // The longest recent step back. It is 0 for a tie, and -1 if times only rise.
  int rows_since_fall_ = 0;
};

}  // namespace swell
