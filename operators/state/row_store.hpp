// Rows that an operator keeps: copies, a column at a time, numbered as they were added.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "data/arena.hpp"
#include "data/growing_array.hpp"

namespace swell {

inline constexpr uint32_t no_row = UINT32_MAX;

// About the most that an operator emits at once.
inline constexpr size_t rows_per_piece = 2048;
inline constexpr size_t bytes_per_piece = size_t{1} << 20;

// Sets `ids` to `count` numbers from `first` on.
void number_from(size_t first, size_t count, std::vector<uint32_t>& ids);

// Numbers afresh the rows that are still in use, of `rows` in all, and gives them for retain().
// `for_each_use` calls its argument with a reference to each number that is held.
GrowingArray<uint32_t> renumber_used(uint32_t rows, const auto& for_each_use) {
  GrowingArray<uint32_t> numbers;
  numbers.resize(rows, no_row);
  for_each_use([&](const uint32_t& row) { numbers[row] = 0; });
  GrowingArray<uint32_t> used;
  for (uint32_t row = 0; row < rows; ++row) {
    if (numbers[row] == no_row) continue;
    numbers[row] = static_cast<uint32_t>(used.size());
    used.push_back(row);
  }
  for_each_use([&](uint32_t& row) { row = numbers[row]; });
  return used;
}

class RowStore {
 public:
  // A column given as Layout::none is not kept, whatever is appended.
  explicit RowStore(std::span<const Layout> layouts = {});

  uint32_t size() const { return rows_; }
  size_t width() const { return columns_.size(); }
  size_t bytes() const { return bytes_; }

  void append(std::span<const Column> columns, Selection rows);
  void append(const RowStore& other, Ids rows);
  // Keeps only these, which are in rising order, and numbers them afresh.
  void retain(Ids rows);

  // The first of the rows that have been added since the last call.
  uint32_t take_unsaved() { return std::exchange(saved_, rows_); }

  // Starts to fetch the rows into the cache. It passes over no_row.
  void prefetch(Ids rows) const;

  // no_row gives null.
  Column take(size_t column, Ids rows, Arena& arena) const;
  std::span<const Column> take(Ids rows, Arena& arena) const;
  std::vector<Column> columns_of(Ids rows, Arena& arena) const {
    const std::span<const Column> columns = take(rows, arena);
    return {columns.begin(), columns.end()};
  }
  // How many of these, and at least one, make a piece.
  size_t piece_of(Ids rows) const;
  size_t text_bytes(uint32_t row) const;

  const int64_t& word(size_t column, uint32_t row) const { return columns_[column].words[row]; }
  Text text(size_t column, uint32_t row) const { return columns_[column].text_at(row); }
  // As keys are compared: null is equal to null, and 0.0 to -0.0.
  bool equals(uint32_t row, std::span<const Column> columns, uint32_t other) const;
  bool equals(uint32_t row, const RowStore& store, uint32_t other) const;

 private:
  struct Stored {
    Layout layout;
    GrowingArray<uint8_t> present = {};
    GrowingArray<int64_t> words = {};  // Each value's bits, or where its text ends.
    GrowingArray<char> text = {};

    bool has_nulls = false;  // If not, `present` need not be read.

    bool has_value(uint32_t row) const { return !has_nulls || present[row] != 0; }
    std::string_view text_at(uint32_t row) const {
      const int64_t begin = row == 0 ? 0 : words[row - 1];
      return {text.data() + begin, static_cast<size_t>(words[row] - begin)};
    }
    void append_present(const Column& from, Selection rows);
  };

  void recount();

  std::vector<Stored> columns_;
  std::vector<size_t> text_columns_;
  uint32_t rows_ = 0;
  uint32_t saved_ = 0;
  size_t bytes_ = 0;
};

}  // namespace swell
