// Packed rows that are on their way to becoming batches, each with its sign and its time.
#pragma once

#include <vector>

#include "data/event_time.hpp"
#include "data/growing_array.hpp"
#include "data/packed_rows.hpp"
#include "data/schema.hpp"

namespace swell {

// Only on the way from an upsert to a sink: the signs of a row that is replaced, and of the next
// row, which takes its place.
inline constexpr int64_t replaced_sign = -2;
inline constexpr int64_t replacing_sign = 2;

class ChangeBuffer {
 public:
  // The batches have a sign and a time only if the schema does. It has no other hidden column.
  explicit ChangeBuffer(const Schema& schema);

  bool empty() const { return next_ == changes_.size(); }
  // It holds a batch's worth. It can still take more.
  bool full() const { return changes_.size() >= most_rows || rows_.size() >= most_bytes; }
  size_t bytes() const { return rows_.bytes() + changes_.bytes(); }

  // The row's columns are those of `row`, and then those of `more`.
  void add(int64_t sign, Text row, Text more = {}, uint64_t copies = 1);
  // The earliest rows, which all get the one time. The buffer is not empty.
  Batch take(EventTime time = 0);
  void clear();

 private:
  static constexpr size_t most_rows = 2048;
  static constexpr size_t most_bytes = size_t{1} << 20;

  struct Change {
    size_t start;  // In `rows_`.
    size_t bytes;
    int64_t sign;
    uint64_t copies;
  };

  std::vector<Layout> layouts_;
  std::vector<HiddenColumn> hidden_;
  GrowingArray<char> rows_;
  GrowingArray<Change> changes_;
  size_t next_ = 0;
  std::vector<const char*> taken_;
  std::vector<int64_t> signs_;
  Arena arena_;
};

}  // namespace swell
