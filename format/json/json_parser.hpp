// JSON: an object for each row, whose nested objects become columns with dotted names.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "format/core/read_options.hpp"
#include "format/text/row_parser.hpp"

namespace swell {

// The arguments must outlive the result.
std::unique_ptr<RowParser> make_json_parser(std::span<const Field> fields,
                                            const ReadOptions& options, bool warns = true);

}  // namespace swell
