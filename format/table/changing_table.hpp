// The table that some changes add up to, drawn on a terminal and drawn again in place as they come.
#pragma once

#include <functional>

#include "data/items.hpp"
#include "format/core/format.hpp"

namespace swell {

// Columns by name. Rows go by these, and then by all their columns.
using NamedOrder = std::vector<std::pair<std::string, SortOrder>>;

// The first column is a change_word, for an insert or a delete. Until the end, only as many rows
// are drawn as `terminal_lines()` has room for.
OutputFormatPtr make_changing_table(NamedOrder order, std::function<size_t()> terminal_lines);

}  // namespace swell
