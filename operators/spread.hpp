// The operators that a plan puts around one that runs on several nodes. A divider has `ways`
// outputs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/data/operator.hpp"

namespace swell {

// Gives each batch to the next output in turn.
std::unique_ptr<Operator> make_dealer(size_t ways);

// Rows with equal values in those columns take the same output.
std::unique_ptr<Operator> make_group_divider(std::vector<std::string> columns, size_t ways);

// For one side of a join: rows of the two sides that could meet `on` take outputs of the same
// number.
std::unique_ptr<Operator> make_join_divider(const std::string& on, Port side, size_t ways);
// If not, a join has nothing to be divided by. Throws QueryError.
bool has_join_key(const std::string& on);

// Passes on the batches of inputs that all have the same columns.
std::unique_ptr<Operator> make_merger();

}  // namespace swell
