// Splits one row of CSV into its cells, by RFC 4180.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/cell/cell.hpp"
#include "format/csv/csv_dialect.hpp"

namespace swell {

class CsvCells {
 public:
  explicit CsvCells(const CsvDialect& dialect = {})
      : delimiter_(dialect.delimiter), spaced_(dialect.spaced), quoting_(dialect.quoting) {}

  // None for a row of nothing but delimiters and spaces. They are valid until the next call, and as
  // long as `row`. Throws BadRow.
  std::span<const Cell> split(std::string_view row);

 private:
  size_t read_quoted(std::string_view row, size_t open, Cell& cell);
  size_t skip_spaces(std::string_view row, size_t at) const;
  Cell* make_room(Cell* next);
  std::string_view unescape(std::string_view text);

  char delimiter_;
  bool spaced_;
  std::shared_ptr<const CsvQuoting> quoting_;
  std::vector<Cell> cells_;  // Room for the cells of one row.
  std::string unescaped_;
};

}  // namespace swell
