// Writes CSV by RFC 4180, with LF for a line end. Cells are quoted only where a reader needs it.
#pragma once

#include <memory>

#include "format/core/row_writer.hpp"

namespace swell {

std::unique_ptr<RowWriter> make_csv_writer(const Schema& schema, bool spreadsheet,
                                           char delimiter = ',');

}  // namespace swell
