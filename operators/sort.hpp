// Puts rows in order, as far as a stream allows. Equal rows keep the order in which they came.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

struct SortOptions {
  // With none, the order is exactly that of event time. Otherwise it is Borealis' BSort: `slack`
  // rows are held, and each further one releases the least. Null is the greatest.
  std::vector<std::string> by = {};
  uint64_t slack = 0;
};

// The second output is for late rows.
std::unique_ptr<Operator> make_sort(const SortOptions& options);

}  // namespace swell
