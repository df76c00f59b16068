// Gives the columns whose types a sample has left in doubt the types that the query's use of them
// calls for. It finds those by binding the query with one type after another.
// docs/reference/formats.md gives the rules.
#pragma once

#include "plan/bind/catalog.hpp"

namespace swell {

using ToldSchemas = std::vector<std::optional<ToldSchema>>;  // For each plan node.

// The result for a source does not depend on what later gates have been told, so every binding of
// one run agrees with the first.
void settle_tentative_types(const LogicalPlan& plan, ToldSchemas& told);

}  // namespace swell
