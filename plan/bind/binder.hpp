// Gives every stream its schema, and every expression its columns and types. `check` and every node
// of a run bind through this.
#pragma once

#include "plan/bind/catalog.hpp"

namespace swell {

// A source that the catalog lacks stays unbound, and so does all that it feeds. Throws Failed.
LogicalPlan bind_plan(LogicalPlan plan, const Catalog& catalog);

}  // namespace swell
