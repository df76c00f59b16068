// Which columns of a relation follow its event time, and how closely. A step that groups, orders or
// joins by such a column can let its state go as the watermark passes.
#pragma once

#include <map>

#include "query/sql/algebra/relation.hpp"

namespace swell::sql {

// A value that is never null, and that less its row's event time is from `least` to `most`.
struct TimeOffset {
  int64_t least = 0;  // In nanoseconds.
  int64_t most = 0;
  // Set if the value is a bound of the tumbling window that holds the event time.
  std::optional<Window> window = {};
  bool is_end = false;

  bool is_exact() const { return least == most; }
  bool is_the_time() const { return least == 0 && most == 0; }
};

class TimeColumns {
 public:
  std::optional<TimeOffset> of(ColumnId id) const;
  std::optional<TimeOffset> of(const Syntax& value) const;

  // Nothing, or an offset of centuries, forgets the column.
  void set(ColumnId id, const std::optional<TimeOffset>& offset);
  void add(const TimeColumns& others) {
    offsets_.insert(others.offsets_.begin(), others.offsets_.end());
  }
  void keep_only(const Columns& columns);

  // For rows whose event times move on by `least` to `most`, but stay in their window, if given.
  TimeColumns moved(int64_t least, int64_t most, const std::optional<Window>& within = {}) const;
  // For the results of a window, whose event time is just before its end.
  TimeColumns at_end_of(const Window& window) const;

  // The column among `keys` whose groups are whole soonest.
  std::optional<ColumnId> best_of(const KeyColumns& keys) const;

 private:
  std::map<ColumnId, TimeOffset> offsets_;
};

// The offset of a bound of the window that holds a time.
TimeOffset bound_around(const TimeOffset& time, const Window& window, bool is_end);
// The offset of a window's bound in that window's results. A session may start any time before its
// end.
std::optional<TimeOffset> bound_of_result(const Window& window, bool is_end);

}  // namespace swell::sql
