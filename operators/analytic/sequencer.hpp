// Files the rows of an OVER in their partitions, in order, and says which row's frames are whole.
//
// Rows that go by time are filed once the watermark has passed them. One is *ripe* when the rows up
// to the end of its furthest frame in time have been filed, and *ready* when enough later rows are
// ripe for its furthest frame in rows. Any other rows are sorted when the input ends.
#pragma once

#include <deque>
#include <set>

#include "operators/analytic/ordered_rows.hpp"
#include "operators/analytic/partition.hpp"
#include "operators/state/time_queue.hpp"
#include "operators/state/unsaved.hpp"

namespace swell {

// How far the frames of an OVER reach past their row.
struct Lookahead {
  int64_t rows = 0;
  Duration time{};
  bool needs_the_end = false;
};

class Sequencer {
 public:
  // `rows` must outlive this. With `keeps_first`, the first row of each partition is never dropped.
  Sequencer(OrderedRows& rows, Lookahead ahead, bool keeps_first)
      : rows_(rows), ahead_(ahead), keeps_first_(keeps_first) {}

  // A row before this is late.
  EventTime open_from() const { return shifted(filed_time_, Duration(1)); }
  // Takes in the rows from `first` on.
  void hold(uint32_t first);

  // A partition whose current row is ready, or no_row.
  uint32_t next(EventTime now);
  const Partition& partition(uint32_t id) const { return runs_[id].partition; }
  // Goes on to the partition's next row. See Partition::advance().
  void advance(uint32_t id, int64_t needed);

  // Drops the rows that nothing needs, once they are many. That numbers the others afresh.
  void tidy();
  // The least time of a row whose results are yet to be given.
  EventTime watermark(EventTime now) const;
  size_t bytes() const;

 private:
  friend class SavedOver;

  struct Run {
    Partition partition;
    int64_t ripe = 0;  // How many of its rows are.
    // The positions of the rows that the last checkpoint holds.
    int64_t saved_from = 0;
    int64_t saved_to = 0;
  };
  // For sorting. `prefix` and `more` are the first bytes of the time, if any, and the sort key.
  struct Held {
    uint64_t prefix;
    uint32_t more;
    uint32_t row;
  };

  bool is_ready(const Run& run) const;
  bool ripen();
  bool file_by_time(EventTime now);
  bool file_a_partition(EventTime now);
  Held held(uint32_t row) const;
  void deal_to_partitions();
  void file(uint32_t id, uint32_t row);

  OrderedRows& rows_;
  Lookahead ahead_;
  bool keeps_first_;

  std::deque<Run> runs_;  // By partition.
  Unsaved unsaved_;       // The partitions that have changed since the last save.
  size_t run_bytes_ = 0;
  size_t dropped_ = 0;             // Rows that are still in the store.
  uint32_t draining_ = no_row;     // The partition that may have ready rows.
  uint32_t swept_ = 0;             // Once all is filed: how many partitions have given their last.
  EventTime frontier_ = min_time;  // Every row before it has been filed.

  // For rows that go by time:
  TimeQueue unfiled_;
  EventTime filed_time_ = min_time;
  std::deque<TimeQueue::Entry> unripe_;  // The time and the partition of each row.
  std::multiset<EventTime> unready_;     // The times of the ripe rows, if the lookahead is in rows.
  std::vector<uint32_t> piece_;

  // For the others:
  GrowingArray<Held> held_;
  size_t filed_ = 0;
  uint32_t filed_partitions_ = 0;
};

}  // namespace swell
