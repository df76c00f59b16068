// Finds the pairs of two sides' rows that meet a condition and are within reach of each other.
//
// A side's rows are chained by their key and by their stretch of time, so a probe walks at most two
// chains.
#pragma once

#include "expr/run/condition.hpp"
#include "operators/match/sided_rows.hpp"
#include "operators/state/key_table.hpp"
#include "operators/state/time_queue.hpp"

namespace swell {

class Matcher final : public Saveable {
 public:
  struct Options {
    std::array<bool, 2> probed;      // Whether each side's rows are to be found by the other's.
    std::array<bool, 2> waits = {};  // For take_due().
    bool pairs_left_once = false;    // A left row's later pairs are of no interest.
  };

  Matcher(const Pairing& pairing, Options options);

  // A row before this may have missed rows of the other side.
  EventTime open_from(Port side) const;
  // Keeps the rows, as the last of that side's. Throws RowError, having kept none.
  void add(Port side, const Batch& batch);
  const RowStore& rows_of(Port side) const { return rows_.of(side); }

  // next() then gives these rows' pairs in order, a piece at a time. It throws RowError for a
  // pair that cannot be tested, unless its output skips that.
  void probe(Port side, Ids rows);
  bool is_probing() const { return finished_ < probing_.size(); }
  void next(Pairs& pairs, Output& output);
  // How many of the probing rows have given all their pairs.
  size_t finished() const { return finished_; }

  // Whether a row has been in a pair; a piece of the rows that can meet no more, each once and in
  // order of time; and the time of the oldest that is yet to be so taken.
  bool was_matched(Port side, uint32_t row) const { return sides_[side].matched[row]; }
  void take_due(Port side, EventTime now, std::vector<uint32_t>& rows);
  EventTime oldest_waiting() const {
    return std::min(sides_[left_side].waiting.next_time(), sides_[right_side].waiting.next_time());
  }

  Batch gather(const Pairs& pairs) { return rows_.gather(pairs); }

  // These number the side's rows afresh. forget_before() does nothing until all that it kept last
  // time can go or as many rows again have come, so that no row is moved often. It may not drop a
  // row that waits.
  void forget_before(Port side, EventTime time);
  void forget_all(Port side) { keep_only(side, {}); }

  size_t bytes() const;

  // Every row that can still be met, and those of them that have been. Equal rows have the same
  // partners, so a matched row is saved as a second copy of itself.
  std::vector<StateTable> state_tables() const override;
  void restore(size_t table, const Batch& rows) override;
  void resume(const Marks& marks) override;
  void save(StateWriter& out) override;

 private:
  struct Side {
    KeyTable chains;
    GrowingArray<uint32_t> first;  // For each chain.
    GrowingArray<uint32_t> last;
    GrowingArray<uint32_t> next;  // For each row.
    std::vector<bool> matched;
    TimeQueue waiting;
    uint32_t taken = 0;         // With no reach: how many rows take_due() has given.
    EventTime gone = min_time;  // The latest of its rows that can no longer be met.
    EventTime oldest = max_time;
    EventTime newest = min_time;
    EventTime horizon = min_time;  // As forget_before() was last told.
    Unsaved unsaved_matches;
    KeyTable restored_matches;  // Until resume().
    // When rows were last dropped:
    size_t kept = 0;
    EventTime newest_kept = min_time;

    size_t bytes() const;
  };

  // The keys of some rows, and the stretch of the time that `place` gives for each one's own.
  std::span<const Column> chain_keys(Port side, Ids rows, auto place);
  void file_from(Port side, uint32_t first_row);
  void keep_only(Port side, Ids rows);
  void apply_rest(Pairs& pairs, Output& output);
  void mark_matched(Pairs& pairs);
  void mark_matched(Port side, uint32_t row);
  // The sides whose matches are saved, each in a table after those of the rows.
  std::vector<Port> sides_with_matches() const;

  Options options_;
  std::optional<Reach> reach_;
  std::optional<expr::Condition> rest_;
  SidedRows rows_;
  std::array<Side, 2> sides_;

  Port probing_side_ = left_side;
  std::vector<uint32_t> probing_;
  // For each probing row: what is left of the earlier chain, and of the later.
  std::array<std::vector<uint32_t>, 2> cursors_;
  std::vector<int64_t> first_stretches_;  // The stretches of the earlier chains.
  size_t finished_ = 0;

  std::vector<uint32_t> ids_;
  Arena scratch_;
};

}  // namespace swell
