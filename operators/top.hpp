// Keeps the greatest rows of each window and group, as SQL's rank() does, so that ties stay. Its
// second output is for late rows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"
#include "operators/window/window.hpp"

namespace swell {

struct TopOptions {
  std::vector<std::string> by;
  uint64_t limit = 1;
  std::vector<std::string> group_by = {};
  Window window = {};  // With none, those of the aggregate that it reads, or else the whole input.
};

// Throws QueryError.
std::unique_ptr<Operator> make_top(const TopOptions& options);

}  // namespace swell
