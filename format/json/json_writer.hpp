// Writes JSON Lines. The keys and braces are the same in every row, so they are laid out once.
#pragma once

#include <memory>

#include "format/core/row_writer.hpp"

namespace swell {

std::unique_ptr<RowWriter> make_json_writer(const Schema& schema);

}  // namespace swell
