// The rows that an OVER holds: each one's columns, its partition, its place in the order, and the
// arguments of the window functions.
#pragma once

#include "data/column_draft.hpp"
#include "expr/run/projection.hpp"
#include "operators/analytic/window_call.hpp"
#include "operators/state/key_table.hpp"
#include "operators/state/ordering.hpp"

namespace swell {

// Which rows are taken together, and in what order.
struct OverClause {
  Schema input;
  expr::BoundExpressions keys;
  bool by_time = false;  // Rows are ordered by time first, and then by `by`.
  Ordering by;
};

class OrderedRows {
 public:
  // Where the columns of a call lie.
  struct Place {
    size_t first_argument;         // In values().
    std::array<size_t, 2> limits;  // For compare_to_limit(), of a bound that goes by value.
  };

  OrderedRows(const OverClause& clause, std::span<const WindowCall> calls);

  // Throws RowError, having kept none of the rows.
  void add(const Batch& batch);
  void retain(Ids rows);

  uint32_t size() const { return values_.size(); }
  uint32_t partitions() const { return keys_.size(); }
  size_t bytes() const { return values_.bytes() + places_.bytes() + keys_.bytes(); }

  // The input's columns, and then the arguments of each call.
  const RowStore& values() const { return values_; }
  uint32_t take_unsaved() { return values_.take_unsaved(); }
  KeyTable& keys() { return keys_; }
  size_t input_width() const { return time_column_ + 1; }
  const Place& place_of(size_t call) const { return calls_[call]; }

  uint32_t partition_of(uint32_t row) const {
    return static_cast<uint32_t>(places_.word(partition_column, row));
  }
  // 0, unless they go by time.
  EventTime time_of(uint32_t row) const { return by_time_ ? values_.word(time_column_, row) : 0; }
  // Compares as the rows of one time are ordered.
  Text sort_key_of(uint32_t row) const {
    return has_sort_keys() ? places_.text(sort_key_column, row) : Text();
  }
  bool goes_by_time() const { return by_time_; }
  bool has_sort_keys() const { return !sort_keys_.empty(); }

  std::strong_ordering compare(uint32_t row, uint32_t other) const {
    return std::pair(time_of(row), sort_key_of(row)) <=>
           std::pair(time_of(other), sort_key_of(other));
  }
  std::strong_ordering compare_to_limit(uint32_t row, uint32_t current, size_t limit) const {
    return places_.text(limit, row) <=> places_.text(limit + 1, current);
  }

 private:
  static constexpr size_t partition_column = 0;
  static constexpr size_t sort_key_column = 1;

  void add_places(const Batch& rows);

  bool by_time_;
  size_t time_column_;
  std::vector<Place> calls_;
  // Gives the values, the keys, and what the sort keys are made of.
  expr::Projection projection_;
  // The sort keys of `by`, and then two for each limit. None if there is no `by`.
  std::vector<std::vector<SortKey>> sort_keys_;

  RowStore values_;
  RowStore places_;  // The partition, and the sort keys.
  KeyTable keys_;

  std::vector<uint32_t> ids_;
  std::string key_;
  ColumnDraft draft_{Layout::text};
  Arena arena_;
};

}  // namespace swell
