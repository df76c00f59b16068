// One input of CSV: takes its header, and gives each later row a cell for each column.
#pragma once

#include "format/csv/csv_cells.hpp"
#include "format/csv/csv_header.hpp"
#include "format/text/split_state.hpp"

namespace swell {

class CsvTable {
 public:
  // If it `stands_alone`, the header must name every one of `listed`. A file of a glob need not.
  // Only the pass that delivers the rows `warns`. The arguments must outlive this.
  CsvTable(const CsvDialect& dialect, const CsvOptions& csv, const ReadOptions& options,
           std::span<const Field> listed, bool stands_alone, bool warns);

  // With no header, the rows have these columns, whatever the first row has.
  void expect(std::span<const Field> fields);

  // None before the first row.
  const std::vector<CsvColumn>& columns() const { return columns_; }
  // None for a header, and for a blank row. Throws BadRow, or InputError for a header.
  std::span<const Cell> cells(std::string_view row, SplitState* split);

 private:
  // Where one of several interleaved splits has the table's columns, as its first row has shown.
  struct ColumnPlaces {
    size_t width;  // 0 if the split began with a header that was refused.
    // Each column's place in a row, or SIZE_MAX. Empty if they are all there in order.
    std::vector<size_t> places = {};
  };

  static const ColumnPlaces* places_of(const SplitState& split) {
    return std::any_cast<ColumnPlaces>(&split.parser_state);
  }
  void set_places(SplitState& split, ColumnPlaces places);
  bool is_comment(std::string_view row);
  bool repeats_header(std::string_view row, std::span<const Cell> cells) const;
  bool skip_header(std::span<const Cell> cells, SplitState& split);
  void name_columns(std::string_view row);
  void name_columns_among_several(std::string_view row, SplitState& split);
  bool take_later_header(std::span<const Cell> cells, SplitState& split);
  std::span<const Cell> fit_width(std::span<const Cell> cells, size_t width, std::string_view row);
  std::span<const Cell> arrange(std::span<const Cell> cells, const std::vector<size_t>& places);
  [[noreturn]] void refuse_encoding(std::span<const Cell> cells) const;

  CsvDialect dialect_;
  const CsvOptions& csv_;
  const ReadOptions& options_;
  std::span<const Field> listed_;
  bool stands_alone_;
  bool warns_;
  std::vector<CsvColumn> columns_;
  std::vector<std::string> header_;  // Its cells as they are written.
  size_t header_bytes_ = 0;
  bool has_repeated_header_ = false;
  bool told_of_header_ = false;
  bool told_of_names_ = false;
  SplitState alone_;  // Stands for the split of a PullConnector, once a header has been repeated.
  size_t least_cells_ = 0;  // A row needs cells up to the last column that has a name.
  // The places in the last header of a followed file, for a later generation that has no header.
  std::optional<ColumnPlaces> inherited_;
  CsvCells cells_;
  std::vector<Cell> padded_;
  std::vector<Cell> arranged_;
  bool any_rows_ = false;
};

}  // namespace swell
