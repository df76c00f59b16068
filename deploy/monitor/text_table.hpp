// Columns of text for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace swell {

using TableRow = std::vector<std::string>;

// A blank line and the rows, or nothing if there is only the first. `alignment` has a < or a > for
// each column. The last cell of a row may run over.
std::string text_table(std::string_view alignment, const std::vector<TableRow>& rows);

}  // namespace swell
