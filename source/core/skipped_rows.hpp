// The bad rows of a source of records, which wait here for their side output.
#pragma once

#include <deque>
#include <string>

#include "engine/graph/source.hpp"
#include "format/cell/bad_rows.hpp"

namespace swell {

class SkippedRows {
 public:
  explicit SkippedRows(const std::string& label) : rows_(label) {}

  void add(const BadRows::Row& row, const std::string& why) {
    rows_.add(row, why);
    if (rows_.full()) batches_.push_back(rows_.finish());
  }

  bool empty() const { return batches_.empty() && rows_.empty(); }
  // They should be taken before any more are read.
  bool has_a_batch() const { return !batches_.empty(); }

  SideOutput take() {
    if (batches_.empty()) return {0, rows_.finish()};
    SideOutput first{0, std::move(batches_.front())};
    batches_.pop_front();
    return first;
  }

  // Any thread may ask.
  uint64_t count() const { return rows_.count(); }

 private:
  BadRows rows_;
  std::deque<Batch> batches_;
};

}  // namespace swell
