// Finds the delimiter and the header of CSV. docs/reference/formats.md gives the rules.
#pragma once

#include <string>
#include <string_view>

#include "format/csv/csv_format.hpp"
#include "format/csv/csv_quoting.hpp"

namespace swell {

struct CsvDialect {
  char delimiter = ',';
  bool spaced = false;  // A space follows each delimiter.
  std::shared_ptr<CsvQuoting> quoting = std::make_shared<CsvQuoting>();
  bool has_comments = false;  // The first lines have some that start with # and are no rows.
  bool starts_typed = false;  // The first column has numbers or times.
  bool has_typed = false;     // Some column has.
  bool header = true;
  uint64_t skip_lines = 0;  // The lines found above the table, besides those that the query skips.
  size_t spare_cells = 0;   // Rows end with so many empty cells that the header lacks.
  std::string title = {};   // The first of the lines that were found above the table.
  bool few_names = false;   // Half of the columns with values have no name, so it may be no header.
  char other_delimiter = 0;  // Divides every row of a table that is read as one column.
};

// `lines` are the first of a split, after those that the query skips.
CsvDialect find_csv_dialect(std::string_view lines, const CsvOptions& csv,
                            const ReadOptions& options);

// True if the query lists columns, and the line is a header that has them all.
bool names_listed_columns(std::string_view line, const CsvOptions& csv, const ReadOptions& options);

}  // namespace swell
