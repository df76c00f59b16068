// Pairs the rows of a stream, in their order, with those of a table. The table is its second input,
// which is read to its end first.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

struct LookupOptions {
  std::string on;
  bool keeps_unmatched_left = false;
  std::vector<std::string> select = {};  // With none, every column.
};

// Throws QueryError.
std::unique_ptr<Operator> make_lookup(const LookupOptions& options);

}  // namespace swell
