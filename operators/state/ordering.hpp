// What `sort`, `top` and `over` order their rows by.
#pragma once

#include <cstring>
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

// The first bytes of a sort key, as a number. It spares most comparisons the rest.
inline uint64_t prefix_of(Text key) {
  uint64_t prefix = 0;
  if (key.size() >= sizeof prefix) {
    std::memcpy(&prefix, key.data(), sizeof prefix);
    return __builtin_bswap64(prefix);
  }
  for (size_t i = 0; i < sizeof prefix; ++i)
    prefix = prefix << 8 | (i < key.size() ? static_cast<uint8_t>(key[i]) : 0);
  return prefix;
}

}  // namespace swell
