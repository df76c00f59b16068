// Lets the copies of one source read inputs whose columns differ, as a lookup's table may from host
// to host.
#pragma once

#include <memory>

#include "engine/graph/scanner.hpp"

namespace swell {

// Gives the columns of the schema that settle() is called with, found by name and type. Any that
// `scanner` lacks must have no buffers in that schema.
std::unique_ptr<Scanner> make_conforming_scanner(std::unique_ptr<Scanner> scanner);

}  // namespace swell
