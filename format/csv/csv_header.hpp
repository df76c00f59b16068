// Names the columns of CSV from its first row.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "format/cell/cell.hpp"

namespace swell {

struct CsvColumn {
  std::string name;
  bool unnamed = false;  // Its cell of the header is empty.
  bool renamed = false;  // An earlier one has the name that the header gives it.
};

// Names that are alike in this form are taken for the same, unless both are there.
std::string folded_name(std::string_view name);

// No two get the same name, and one that the query has `listed` is spelt as it is there.
std::vector<CsvColumn> columns_of_header(std::span<const Cell> cells,
                                         std::span<const Field> listed);
// column1 and so on, or else those that are `listed`, if they are as many.
std::vector<CsvColumn> columns_without_header(size_t width, std::span<const Field> listed);

// Throws InputError unless every one of `listed` is among the names.
void require_listed(std::span<const Field> listed, const std::vector<std::string>& names,
                    bool header);
// True if it starts as a comment does, and not as #fff or #12.
inline bool starts_remark(std::string_view row) {
  return row == "#" || row.starts_with("# ") || row.starts_with("##");
}

// Throws InputError if the row shows that the input is not CSV, or not text.
void refuse_other_forms(std::string_view row);

}  // namespace swell
