// The table that some changes add up to, drawn on a terminal and drawn again in place as they come.
#pragma once

#include <functional>

#include "data/items.hpp"
#include "format/core/format.hpp"

namespace swell {

struct TableOrder {
  // Columns by name. Rows go by these, and then by all their columns.
  std::vector<std::pair<std::string, SortOrder>> keys = {};
  size_t unshown = 0;  // So many of the last columns are there only for the order.
};

// The first column is a change_word, for an insert or a delete. Until the end, only as many rows
// are drawn as `terminal_lines()` has room for.
OutputFormatPtr make_changing_table(TableOrder order, std::function<size_t()> terminal_lines);

}  // namespace swell
