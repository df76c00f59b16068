// The `file` source, which also serves as the table of a lookup.
#pragma once

#include "plan/logical/kind.hpp"

namespace swell {

ValueType table_type();
// Throws UsageError.
LogicalSource read_table(const Setting& table);

}  // namespace swell
