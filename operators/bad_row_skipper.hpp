// Gives any operator "on_error": "skip".
#pragma once

#include <memory>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

// The error, and the input row as JSON. That is null for a row that the operator had made itself.
Schema skipped_rows_schema();

// The rows that `inner` cannot compute leave on the output `errors`.
std::unique_ptr<Operator> skipping_bad_rows(std::unique_ptr<Operator> inner,
                                            const std::vector<Schema>& inputs, Port errors);

}  // namespace swell
