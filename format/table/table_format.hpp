// Rows in a drawn table, for a person at a terminal. Nothing reads it back.
#pragma once

#include "format/core/format.hpp"

namespace swell {

// The first rows are held back, to find the columns' widths: in a live query, only until no more
// are waiting. A later value that is too wide starts a wider table. The last `unshown`
// columns are left out.
OutputFormatPtr make_table_format(bool is_live, size_t unshown = 0);

}  // namespace swell
