// The JSON front end: a query file as a plan.
#pragma once

#include "plan/logical/logical_plan.hpp"

namespace swell {

// The keys of a query, with those of every kind in the registry.
ValueType query_type();

// Gives a placed plan, and reads no data. Throws UsageError.
LogicalPlan read_json_query(const Document& query);

}  // namespace swell
