// The operators that turn changes into what a reader wants: a final table, or rows for a sink.
#pragma once

#include "plan/operators/updating.hpp"

namespace swell {

// Gives the table that the changes add up to, once they end.
LogicalOperatorPtr logical_final_table();
// Drops the changes that cancel out within a wave.
LogicalOperatorPtr logical_net_changes();
// Gives each key's latest row, or its deletion. It heeds the TTL only if its rows have times.
LogicalOperatorPtr logical_upsert(std::vector<std::string> key, bool gives_replaced, Ttl ttl);
// Puts the text for each row's sign in a first column.
LogicalOperatorPtr logical_change_labeller(const SignLabels& labels);

}  // namespace swell
