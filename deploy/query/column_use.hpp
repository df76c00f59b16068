// Finds which columns of a source the rest of a query reads, so that the others need not be built
// or sent. A name counts wherever it is written downstream, even if another column has it there.
#pragma once

#include <vector>

#include "deploy/query/part_spec.hpp"

namespace swell {

// Sets `is_read` of each source whose rows do not reach a sink whole.
void find_column_use(std::vector<PartSpec>& specs);

}  // namespace swell
