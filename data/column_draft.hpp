// A column of any layout that grows by a value at a time, and keeps its memory when it is cleared.
#pragma once

#include <string>
#include <vector>

#include "data/arena.hpp"
#include "data/datum.hpp"

namespace swell {

class ColumnDraft {
 public:
  explicit ColumnDraft(Layout layout) : layout_(layout) {}

  uint32_t size() const { return rows_; }
  size_t bytes() const { return values_.size(); }

  // Copies `value`, which is null or of the layout. Throws std::length_error past 4 GiB of text.
  void append(const Datum& value);
  void clear();

  // Valid until the next change.
  Column view() const;
  Column copy_to(Arena& arena) const;

 private:
  Layout layout_;
  uint32_t rows_ = 0;
  bool has_null_ = false;
  std::string values_;
  std::vector<uint8_t> validity_;
  std::vector<uint32_t> offsets_{0};
};

}  // namespace swell
