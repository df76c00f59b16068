// Keeps the rows for which a condition is true. It writes a selection and copies no column.
#pragma once

#include <memory>
#include <string>

#include "engine/graph/operator.hpp"

namespace swell {

// Throws QueryError.
std::unique_ptr<Operator> make_filter(const std::string& where);

}  // namespace swell
