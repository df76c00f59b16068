// Reads the first lines of CSV with one delimiter, to see where its table would start and how well
// the rows would fit it.
#pragma once

#include <string>
#include <vector>

#include "format/csv/csv_dialect.hpp"

namespace swell {

// In a tie the earlier wins, since a comma is the likeliest to be part of a cell.
inline constexpr const char* usual_delimiters = "\t;|,";

class CsvTrial {
 public:
  CsvTrial(std::string_view lines, char delimiter, const CsvOptions& csv,
           const ReadOptions& options);

  const CsvDialect& dialect() const { return dialect_; }
  size_t width() const { return rows_.empty() ? 0 : rows_[first_].cells.size(); }
  // The header has every column that the query lists.
  bool is_confirmed() const { return confirmed_; }
  // A lower cost makes the delimiter likelier.
  double cost() const;
  // The rows below the first, at least two, all have the same number of cells, and more than it.
  bool divides_all_data() const;

 private:
  struct Sampled {
    std::string text;
    DataType type;  // Apparent, or null.
    bool quoted;
  };

  struct Row {
    std::string_view text;
    uint64_t line;
    bool after_blank;
    std::vector<Sampled> cells = {};  // None if it is malformed.

    size_t filled() const;
    bool may_be_names() const;
  };

  void read(std::string_view lines, const ReadOptions& options);
  void drop_comments(const CsvOptions& csv, const ReadOptions& options);
  bool find_listed_header(const ReadOptions& options);
  size_t find_table() const;
  bool follows_gap(size_t row) const;
  bool has_data_above(size_t row) const;
  DataType type_below(size_t row, size_t column) const;
  bool names_typed_columns(size_t row) const;
  bool starts_with_data() const;
  bool is_spaced() const;
  size_t spare_cells() const;

  CsvDialect dialect_;
  std::vector<Row> rows_;
  size_t first_ = 0;  // The index of the table's first row.
  bool confirmed_ = false;
};

}  // namespace swell
