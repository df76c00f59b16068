// Keeps the rows of two sides, and finds the pairs that meet a condition and are near in time.
//
// A side's rows are chained by their key and by a stretch of time as long as the range that one row
// can reach, so a probe walks at most two chains.
#pragma once

#include "expr/run/condition.hpp"
#include "expr/run/projection.hpp"
#include "operators/match/pairing.hpp"
#include "operators/state/key_table.hpp"
#include "operators/state/time_queue.hpp"
#include "operators/state/timing.hpp"

namespace swell {

struct Pairs {
  std::array<std::vector<uint32_t>, 2> rows;  // Of each side. The right may be no_row.
  std::vector<uint32_t> probes;  // Which of those that were given to probe() each is for.

  size_t size() const { return probes.size(); }
  void add(uint32_t left, uint32_t right, uint32_t probe);
  void clear();
};

class Matcher {
 public:
  struct Options {
    std::array<bool, 2> probed;  // Whether each side's rows are to be found by the other's.
    bool left_waits = false;     // For take_due().
  };

  Matcher(const Pairing& pairing, Options options);

  // A row before this may have missed rows of the other side.
  EventTime open_from(Port side) const;
  // Keeps the rows, as the last of that side's. Throws RowError, having kept none.
  void add(Port side, const Batch& batch);
  const RowStore& rows_of(Port side) const { return sides_[side].rows; }

  // next() then gives these rows' pairs in order, a piece at a time. It throws RowError for a
  // pair that cannot be tested, unless its output skips that.
  void probe(Port side, Ids rows);
  bool is_probing() const { return finished_ < probing_.size(); }
  void next(Pairs& pairs, Output& output);
  // How many of the probing rows have given all their pairs.
  size_t finished() const { return finished_; }

  // Of the left rows: whether one has been in a pair; a piece of those that can meet no more rows,
  // each once and in order of time; and the time of the oldest that is yet to be so taken.
  bool was_matched(uint32_t row) const { return matched_[row]; }
  void take_due(EventTime now, std::vector<uint32_t>& rows);
  EventTime oldest_waiting() const { return waiting_.next_time(); }

  // A batch of pairs. The time of a pair is the later of its two.
  Batch gather(const Pairs& pairs);

  // These number the side's rows afresh. forget_before() does nothing until all that it kept last
  // time can go or as many rows again have come, so that no row is moved often. It may not drop a
  // row that waits.
  void forget_before(Port side, EventTime time);
  void forget_all(Port side) { keep_only(side, {}); }

  size_t bytes() const;

 private:
  struct Side {
    RowStore rows;  // Its fields, its keys, and its hidden columns.
    size_t fields = 0;
    size_t hidden = 0;
    KeyTable chains;
    GrowingArray<uint32_t> first;  // For each chain.
    GrowingArray<uint32_t> last;
    GrowingArray<uint32_t> next;  // For each row.
    EventTime gone = min_time;    // The latest of its rows that can no longer be met.
    EventTime oldest = max_time;
    // When rows were last dropped:
    size_t kept = 0;
    EventTime newest_kept = min_time;

    EventTime time_of(uint32_t row) const { return rows.word(rows.width() - 1, row); }
    size_t bytes() const;
  };

  // The keys of some rows, and the stretch that holds each one's time plus `offset`.
  std::span<const Column> chain_keys(const Side& side, Ids rows, Duration offset);
  void file_from(Port side, uint32_t first_row);
  void keep_only(Port side, Ids rows);
  void apply_rest(Pairs& pairs, Output& output);

  Options options_;
  std::optional<Duration> within_;
  std::vector<Layout> keys_;
  std::optional<expr::Condition> rest_;
  std::array<expr::Projection, 2> projections_;
  std::array<Side, 2> sides_;
  std::vector<bool> matched_;
  TimeQueue waiting_;

  Port probing_side_ = left_side;
  std::vector<uint32_t> probing_;
  // For each probing row: what is left of the earlier chain, and of the later.
  std::array<std::vector<uint32_t>, 2> cursors_;
  size_t finished_ = 0;

  std::vector<uint32_t> ids_;
  Arena scratch_;
  Arena arena_;
};

}  // namespace swell
