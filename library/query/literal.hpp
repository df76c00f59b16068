// A parameter's value, as a query's document holds it.
#pragma once

#include <string>

#include "swell/types.hpp"

namespace swell {

// A literal of SQL. Throws std::invalid_argument for a value that no type holds.
std::string literal_of(const types::Value& value);

}  // namespace swell
