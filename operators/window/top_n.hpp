// The aggregate behind `top`. Its result for a group is one text that holds the top rows.
#pragma once

#include "data/keys.hpp"
#include "expr/aggregates/accumulator.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

struct Ranking {
  size_t columns;  // The first so many are the row that is kept.
  std::vector<SortKey> by;
  uint64_t limit;
  bool keeps_ties;  // Rows that tie with the last row are kept past the limit.
};

std::unique_ptr<Accumulator> make_top_n(const Ranking& ranking);

// Reads such a text, which must outlive it. The rows come in the order of their ranks.
class TopNReader {
 public:
  explicit TopNReader(std::string_view top_rows = {}) : in_(std::as_bytes(std::span(top_rows))) {}

  bool has_more() const { return in_.remaining() > 0; }
  // A batch of one row, which views the arena.
  Batch next(std::span<const Layout> layouts, Arena& arena);
  // The number and the rank of the row last read, as the SQL functions give them.
  int64_t row_number() const { return row_number_; }
  int64_t rank() const { return rank_; }

 private:
  ByteReader in_;
  Bytes key_;
  int64_t row_number_ = 0;
  int64_t rank_ = 0;
};

}  // namespace swell
