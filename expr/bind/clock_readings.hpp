// DuckDB has one type for a moment and another for a reading of some clock. Swell has one for both,
// so it tells a reading by how that was made. The syntax here has had its columns resolved.
#pragma once

#include "expr/parse/syntax.hpp"

namespace swell::expr {

bool is_clock_reading(const Syntax& time);

// Makes each reading that the time comes from one of that zone's clock, in place of UTC's.
void read_in_zone(Syntax& time, const std::string& zone, const Origin& origin);

}  // namespace swell::expr
