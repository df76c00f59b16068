// The parts of a plan, as SQL for its reader. Nothing parses them.
#pragma once

#include "query/sql/algebra/relation.hpp"

namespace swell::sql {

// Its columns have names.
std::string spell(const Syntax& value);
std::string spell_name(const std::string& name);
std::string spell(SortOrder order);
std::string spell(const Window& window);
// With its sign, if it is negative.
std::string spell(Duration length);

}  // namespace swell::sql
