// The BatchReader of every RowFormat. docs/reference/formats.md gives the rules.
#pragma once

#include <memory>

#include "format/core/format.hpp"

namespace swell {

// `connector` must outlive the result.
std::unique_ptr<BatchReader> make_text_reader(Connector& connector, ReadOptions options);

}  // namespace swell
