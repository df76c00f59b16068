#include "format/json/row_shape.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "format/bytes/characters.hpp"
#include "format/bytes/read_buffer.hpp"

namespace swell {

static_assert(read_padding >= block_bytes);

void RowShape::begin(std::string_view row) {
  unseen_ = row;
  text_.clear();
  steps_.clear();
}

void RowShape::add_step(std::string_view::iterator end, size_t cell) {
  const std::string_view fixed(unseen_.begin(), end);
  Step step{0, 0, text_.size(), fixed.size(), cell};
  const size_t head_bytes = std::min(fixed.size(), sizeof step.head);
  std::memcpy(&step.head, fixed.data(), head_bytes);
  std::memset(&step.head_mask, 0xFF, head_bytes);
  steps_.push_back(step);
  text_ += fixed;
  unseen_.remove_prefix(fixed.size());
}

void RowShape::add_gap(std::string_view value, size_t cell) {
  add_step(value.begin(), cell);
  unseen_.remove_prefix(value.size());
}

void RowShape::end() { add_step(unseen_.end(), 0); }

inline bool RowShape::matches(const Step& step, std::string_view row, size_t at) const {
  __uint128_t found = 0;
  std::memcpy(&found, row.data() + at, sizeof found);
  return (found & step.head_mask) == step.head && step.length <= row.size() - at &&
         (step.length <= sizeof found ||
          std::memcmp(&row[at], &text_[step.start], step.length) == 0);
}

// `size` if there is none.
inline size_t RowShape::next_quote(size_t from, size_t size) const {
  for (; from < size; from = (from | (block_bytes - 1)) + 1) {
    if (const uint64_t quotes = blocks_[from / block_bytes].quotes >> from % block_bytes)
      return from + static_cast<size_t>(std::countr_zero(quotes));
  }
  return size;
}

inline size_t RowShape::end_of_digits(size_t from) const {
  for (;; from = (from | (block_bytes - 1)) + 1) {
    if (const uint64_t others = ~blocks_[from / block_bytes].digits >> from % block_bytes)
      return from + static_cast<size_t>(std::countr_zero(others));
  }
}

// Gives where the value ends, or 0 if it is no valid scalar. The fixed text that must follow starts
// with a comma, a brace or a space, so a value cannot be taken for a shorter one.
inline size_t RowShape::read_value(std::string_view row, size_t at, Cell& cell) const {
  const auto is = [row](size_t place, char c) { return place < row.size() && row[place] == c; };
  if (is(at, '"')) {
    const size_t close = next_quote(at + 1, row.size());
    cell = {{row.data() + at + 1, close - at - 1}, Cell::Kind::string};
    return close < row.size() ? close + 1 : 0;
  }
  const size_t first = at + (is(at, '-') ? 1 : 0);
  size_t end = end_of_digits(first);
  if (end == first) {
    for (const std::string_view word : {"null", "true", "false"}) {
      if (!row.substr(at).starts_with(word)) continue;
      cell = word == "null" ? Cell() : Cell{row.substr(at, word.size()), Cell::Kind::boolean};
      return at + word.size();
    }
    return 0;
  }
  if (row[first] == '0' && end > first + 1) return 0;
  const auto skip_digits = [&](size_t from) { return (end = end_of_digits(from)) > from; };
  if (is(end, '.') && !skip_digits(end + 1)) return 0;
  if ((is(end, 'e') || is(end, 'E')) &&
      !skip_digits(end + (is(end + 1, '+') || is(end + 1, '-') ? 2 : 1)))
    return 0;
  cell = {{row.data() + at, end - at}, Cell::Kind::number};
  return end;
}

bool RowShape::read(std::string_view row, Cell* cells) {
  if (steps_.empty()) return false;
  if (blocks_.size() <= row.size() / block_bytes) blocks_.resize(1 + row.size() / block_bytes);
  const JsonText kind = mark_json(row, blocks_.data());
  if (kind == JsonText::escaped || (kind == JsonText::unicode && !is_utf8(row))) return false;
  size_t at = 0;
  for (const Step& step : std::span(steps_).first(steps_.size() - 1)) {
    if (!matches(step, row, at)) return false;
    at = read_value(row, at + step.length, cells[step.cell]);
    if (at == 0) return false;
  }
  return matches(steps_.back(), row, at) && at + steps_.back().length == row.size();
}

}  // namespace swell
