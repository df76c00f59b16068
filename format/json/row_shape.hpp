// The quick way through a line of JSON. Lines mostly repeat one text between their values: the same
// keys in the same order, with the same spacing. A line that has the text of an earlier one, with a
// valid scalar in each gap, is valid too, and needs no parser.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/cell/cell.hpp"
#include "format/vector/byte_search.hpp"

namespace swell {

class RowShape {
 public:
  // Starts afresh, with no gap, from a row that is valid.
  void begin(std::string_view row);
  // `value` lies in that row, after the last gap. read() puts it in that cell.
  void add_gap(std::string_view value, size_t cell);
  void end();
  // No row has the shape, until the next end().
  void clear() { steps_.clear(); }

  // False if the row has another shape or an escape, and then some cells may have been set. The row
  // is followed by read_padding bytes.
  bool read(std::string_view row, Cell* cells);

 private:
  // Some fixed text, and then a gap, unless it is the last step.
  struct Step {
    // The text's first 16 bytes, and which of them there are.
    __uint128_t head;
    __uint128_t head_mask;
    size_t start;  // In `text_`.
    size_t length;
    size_t cell;
  };

  void add_step(std::string_view::iterator end, size_t cell);
  bool matches(const Step& step, std::string_view row, size_t at) const;
  size_t read_value(std::string_view row, size_t at, Cell& cell) const;
  size_t next_quote(size_t from, size_t size) const;
  size_t end_of_digits(size_t from) const;

  std::string_view unseen_;  // Until end(): the row, after its last gap.
  std::string text_;
  std::vector<Step> steps_;
  std::vector<JsonBlock> blocks_;  // The blocks of the row that is being read.
};

}  // namespace swell
