// Gives the rows of one array at a time as batches, which view the array and keep it.
#pragma once

#include "format/arrow/column_matcher.hpp"

namespace swell {

// An array of a struct for each row.
struct ArrowChunk {
  std::shared_ptr<const ColumnMatcher::Input> input;
  OwnedArray rows;
};

class ArrowCursor {
 public:
  // `columns` are the places in the input of those that the chunk has; by default it has all. It
  // follows the input's first `earlier` rows, and its own first `passed` are left out.
  void begin(ArrowChunk chunk, uint64_t earlier, int64_t passed = 0,
             std::optional<std::vector<size_t>> columns = {});

  bool has_rows() const { return taken_ < length_; }
  uint64_t rows_read() const { return earlier_ + static_cast<uint64_t>(taken_); }
  // Throws RowError.
  Batch take(ColumnMatcher& matcher, uint32_t most_rows);

  const std::string& input_name() const { return input_->name; }
  // The number within its input, from 1, of a row of the last batch.
  uint64_t number_of(uint32_t row) const { return batch_start_ + row + 1; }

 private:
  std::shared_ptr<const ColumnMatcher::Input> input_;
  std::vector<size_t> columns_;
  const ArrowArray* array_ = nullptr;  // Under the lease.
  Lease lease_;
  int64_t length_ = 0;
  int64_t taken_ = 0;
  uint64_t earlier_ = 0;
  uint64_t batch_start_ = 0;
};

}  // namespace swell
