// One input of CSV: takes its header, and gives each later row a cell for each column.
#pragma once

#include "operators/input/csv_cells.hpp"
#include "operators/input/csv_header.hpp"
#include "operators/input/origin.hpp"
#include "operators/input/text_options.hpp"

namespace swell {

class CsvTable {
 public:
  // If it `stands_alone`, the header must name every one of `listed`. A file of a glob need not.
  // Only the pass that delivers the rows `warns`. The arguments must outlive this.
  CsvTable(const Dialect& dialect, const TextOptions& options, std::span<const Field> listed,
           bool stands_alone, bool warns);

  // None before the first row.
  const std::vector<CsvColumn>& columns() const { return columns_; }
  // None for a header, and for a blank row. Throws BadRow, or InputError for a header.
  std::span<const Cell> cells(std::string_view row, InputOrigin* origin);

 private:
  void name_columns(std::string_view row);
  void name_columns_among_several(std::string_view row, InputOrigin& origin);
  bool take_later_header(std::span<const Cell> cells, InputOrigin& origin) const;
  std::span<const Cell> fit_width(std::span<const Cell> cells, size_t width, std::string_view row);
  std::span<const Cell> arrange(std::span<const Cell> cells, const std::vector<size_t>& places);
  [[noreturn]] void refuse_encoding(std::span<const Cell> cells) const;

  Dialect dialect_;
  const TextOptions& options_;
  std::span<const Field> listed_;
  bool stands_alone_;
  bool warns_;
  std::vector<CsvColumn> columns_;
  size_t least_cells_ = 0;  // Up to the last that the header names.
  CsvCells cells_;
  std::vector<Cell> padded_;
  std::vector<Cell> arranged_;
  bool any_rows_ = false;
};

}  // namespace swell
