// Columns of text for a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace swell {

using TableRow = std::vector<std::string>;

// A blank line and the rows, or nothing if there is only the first. `alignment` has a < or a > for
// each column. The last cell of a short row may run over. The widest columns of text are cut to
// fit.
std::string text_table(std::string_view alignment, const std::vector<TableRow>& rows,
                       size_t most_width = SIZE_MAX);

// In lines that are no wider than that, each with its end.
std::string wrapped(const std::string& text, size_t most_width);

}  // namespace swell
