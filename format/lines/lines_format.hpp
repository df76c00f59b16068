// Text whose every line is a row, with the one column `line`.
#pragma once

#include "format/core/format.hpp"

namespace swell {

FormatPtr make_lines_format();

}  // namespace swell
