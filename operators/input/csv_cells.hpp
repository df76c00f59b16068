// Splits one row of CSV into its cells, by RFC 4180.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "operators/input/cell.hpp"

namespace swell {

class CsvCells {
 public:
  // None for a row of nothing but commas and spaces. They are valid until the next call, and as
  // long as `row`. Throws BadRow.
  std::span<const Cell> split(std::string_view row);

 private:
  size_t add_quoted(std::string_view row, size_t open);
  std::string_view unescape(std::string_view text);

  std::vector<Cell> cells_;
  std::string unescaped_;
};

}  // namespace swell
