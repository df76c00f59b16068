// The updating operators, which only SQL has. Each call may throw QueryError.
#pragma once

#include "operators/changes/updating.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

// With a TTL, an operator that has keys needs rows with times, and its own rows have times too.
using Ttl = std::optional<Duration>;

// The output has the keys, and then the list.
LogicalOperatorPtr logical_updating_aggregate(KeyList keys, AggregateList list, Ttl ttl);
// `rank` is a column to add.
LogicalOperatorPtr logical_updating_top(KeyList keys, KeyList by, KeptRanks ranks,
                                        std::optional<std::string> rank, Ttl ttl);
LogicalOperatorPtr logical_updating_over(KeyList keys, KeyList by, WindowList list, Ttl ttl);
LogicalOperatorPtr logical_updating_join(JoinClause on, JoinKind kind, std::vector<Selected> items,
                                         Ttl ttl);

}  // namespace swell
