// Reads the first row of CSV as the names of the columns, and refuses one that shows that the file
// is not what the reader takes it for.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/schema.hpp"

namespace swell {

// None if the row is blank. Every column that the query has `listed` must be among them. Throws
// InputError, and never BadRow, since no row can be read without the header.
std::vector<std::string> read_csv_header(std::string_view row, std::span<const Field> listed);

}  // namespace swell
