// The rows of one key of an OVER, in their order. A row's position counts from the key's first row,
// though rows that no frame can reach again are dropped.
#pragma once

#include "operators/state/row_store.hpp"

namespace swell {

class Partition {
 public:
  int64_t size() const { return base_ + std::ssize(rows_); }
  // The position of the row whose results are to be worked out next.
  int64_t current() const { return current_; }
  // The row's number in its store.
  uint32_t operator[](int64_t position) const {
    return position == 0 ? first_ : rows_[static_cast<size_t>(position - base_)];
  }

  void push_back(uint32_t row) {
    if (size() == 0) first_ = row;
    rows_.push_back(row);
  }

  // Goes on to the next row, and drops those before `needed`. Gives how many it has dropped.
  size_t advance(int64_t needed) {
    const int64_t before = std::exchange(held_from_, std::clamp(needed, held_from_, ++current_));
    if (const int64_t dead = held_from_ - base_; 2 * dead >= std::ssize(rows_)) {
      std::shift_left(rows_.begin(), rows_.end(), dead);
      rows_.resize(rows_.size() - static_cast<size_t>(dead));
      base_ = held_from_;
    }
    return static_cast<size_t>(held_from_ - before);
  }

  // For renumber_used(). The first row is held for ever only if it `keeps_first`.
  void for_each_held(bool keeps_first, const auto& visit) {
    if (size() > 0 && (keeps_first || held_from_ == 0)) visit(first_);
    for (uint32_t& row : std::span(rows_).subspan(static_cast<size_t>(held_from_ - base_)))
      visit(row);
  }

  int64_t held_from() const { return held_from_; }

  // The held rows in their order, and then how far the partition had come.
  void restore(int64_t position, uint32_t row) {
    skip_to(position);
    push_back(row);
  }
  void resume(int64_t size, int64_t current, int64_t held_from) {
    skip_to(size);
    current_ = current;
    held_from_ = held_from;
  }

  size_t heap_bytes() const { return rows_.bytes(); }

 private:
  void skip_to(int64_t position) {
    if (position == size()) return;
    rows_.resize(0);
    base_ = position;
  }

  GrowingArray<uint32_t> rows_;  // The rows from position `base_` on.
  int64_t base_ = 0;
  int64_t held_from_ = 0;
  int64_t current_ = 0;
  uint32_t first_ = no_row;
};

}  // namespace swell
