// The operators that go around one that runs on several nodes, or on several workers. A divider has
// an output for each way.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

struct Ways {
  size_t count;
  size_t earlier = 1;  // The rows are one of so many shares already, which the same keys made.
};

using MakeDivider = std::function<std::unique_ptr<Operator>(Port input, Ways ways)>;

// Gives each batch to the next output in turn.
std::unique_ptr<Operator> make_dealer(size_t ways);

// Rows with equal values in those columns take the same output.
std::unique_ptr<Operator> make_group_divider(std::vector<std::string> columns, Ways ways);

// For one side of a join: rows of the two sides that could meet `on` take outputs of the same
// number.
std::unique_ptr<Operator> make_join_divider(const std::string& on, Port side, Ways ways);
// If not, a join has nothing to be divided by. Throws QueryError.
bool has_join_key(const std::string& on);

// Divides all of an operator's inputs, each way's outputs side by side. If a divider refuses its
// input, every row goes the first way, where the operator takes it or gives its own reason.
std::unique_ptr<Operator> make_splitter(MakeDivider divide, Ways ways);

// Passes on the batches of inputs that all have the same columns.
std::unique_ptr<Operator> make_merger();

}  // namespace swell
