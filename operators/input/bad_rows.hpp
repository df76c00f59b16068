// The rows that a source skips: counts them, warns of the first, and makes a stream of them all.
#pragma once

#include "operators/input/batch_builder.hpp"
#include "operators/input/row_reader.hpp"
#include "transport/core/counter.hpp"

namespace swell {

class BadRows {
 public:
  explicit BadRows(std::string source);

  static Schema schema();

  // The row that `rows` has just given.
  void add(const RowReader& rows, const std::string& error);
  bool empty() const { return builder_.empty(); }
  bool full() const { return builder_.full(); }
  Batch finish() { return builder_.finish(); }

  // Any thread may ask.
  uint64_t count() const { return count_.get(); }

 private:
  std::string source_;
  BatchBuilder builder_;
  Counter count_;
};

}  // namespace swell
