// How the rows and cells of one input are laid out.
#pragma once

#include <cstdint>
#include <string>

#include "format/text_format.hpp"

namespace swell {

struct Dialect {
  TextFormat format = TextFormat::csv;
  uint64_t skip_lines = 0;
  bool all_skipped = false;  // The input has lines, and `skip_lines` leaves none.

  // JSON.
  bool spread = false;  // Rows are the values of an array, or objects over any number of lines.

  // CSV.
  char delimiter = ',';
  bool spaced = false;  // A space follows each delimiter.
  bool header = true;
  size_t spare_cells = 0;    // Rows end with so many empty cells that the header lacks.
  std::string title = {};    // The first of the lines that were found to be above the table.
  bool few_names = false;    // The header leaves out half of those with values, so it may be none.
  char other_delimiter = 0;  // Divides every row of a table that is read as one column.
};

}  // namespace swell
