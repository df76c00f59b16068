// What `sort` and `top` order their rows by.
#pragma once

#include <vector>

#include "data/keys.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

struct Ordering {
  expr::BoundExpressions values;
  std::vector<SortOrder> orders;  // One for each value.

  // For batches in which the values start at `first_column`.
  std::vector<SortKey> keys_from(size_t first_column) const {
    std::vector<SortKey> keys;
    keys.reserve(values.size());
    for (size_t i = 0; i < values.size(); ++i)
      keys.push_back({first_column + i, values[i].type(), orders[i]});
    return keys;
  }
};

}  // namespace swell
