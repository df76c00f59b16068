// Finds the delimiter and the header of CSV. docs/formats.md gives the rules.
#pragma once

#include <string_view>

#include "operators/input/dialect.hpp"
#include "operators/input/text_options.hpp"

namespace swell {

// From the first lines of an input, after those that the query skips.
Dialect find_csv_dialect(std::string_view lines, const TextOptions& options);

// True if the query lists columns, and the line is a header that has them all.
bool names_listed_columns(std::string_view line, const TextOptions& options);

}  // namespace swell
