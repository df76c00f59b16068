// The rows that a join keeps of its two sides, with their keys, and the batches of pairs that are
// made from them.
#pragma once

#include "expr/run/projection.hpp"
#include "operators/match/pairing.hpp"
#include "operators/state/fetch_ahead.hpp"
#include "operators/state/row_store.hpp"
#include "operators/state/state_tables.hpp"
#include "operators/state/unsaved.hpp"

namespace swell {

struct Pairs {
  std::array<std::vector<uint32_t>, 2> rows;  // Each side's row of each pair. One may be no_row.
  std::vector<uint32_t> probes;  // For each pair, which of the probing rows it was found for.

  size_t size() const { return probes.size(); }
  void add(uint32_t left, uint32_t right, uint32_t probe = 0) {
    rows[left_side].push_back(left);
    rows[right_side].push_back(right);
    probes.push_back(probe);
  }
  void clear();
};

class SidedRows {
 public:
  explicit SidedRows(const Pairing& pairing);

  // Keeps the rows, as the last of that side's. Throws RowError, having kept none.
  void add(Port side, const Batch& batch);
  void retain(Port side, Ids rows) { sides_[side].rows.retain(rows); }

  // A side's fields, its keys, and its hidden columns.
  const RowStore& of(Port side) const { return sides_[side].rows; }
  EventTime time_of(Port side, uint32_t row) const {
    return of(side).word(of(side).width() - 1, row);
  }
  void prefetch_time(Port side, uint32_t row) const {
    fetch_ahead(&of(side).word(of(side).width() - 1, row));
  }
  // About what the row adds to a batch.
  size_t bytes_of(Port side, uint32_t row) const {
    return sizeof(int64_t) * sides_[side].fields + of(side).text_bytes(row);
  }
  size_t bytes() const { return of(left_side).bytes() + of(right_side).bytes(); }

  const std::vector<Layout>& key_layouts() const { return keys_; }
  // Followed by `spare` columns, for the caller to fill.
  std::span<Column> keys(Port side, Ids rows, Arena& arena, size_t spare = 0) const;

  // A log with the columns of of(), whose rows expire by their time if they have one.
  StateTable table(Port side, const char* what) const;
  RowStore& store(Port side) { return sides_[side].rows; }

  // The time of a pair is the later of its two.
  Batch gather(const Pairs& pairs);

 private:
  struct Side {
    expr::Projection projection;
    RowStore rows;
    size_t fields = 0;
    size_t hidden = 0;
    StateColumns saved = {};
  };

  std::vector<Layout> keys_;
  std::array<Side, 2> sides_;
  Arena arena_;
};

}  // namespace swell
