// Passes on the first row to come of each key, at once. The second output is for late rows.
#pragma once

#include <optional>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"
#include "transport/core/instant.hpp"

namespace swell {

struct DedupSpec {
  Schema input;
  expr::BoundExpressions keys;
  // A row that is so much later, in event time, than the last of its key to pass, passes too.
  std::optional<Duration> within;
  // `within` is `state_ttl`: it counts from the key's last row, passed or not, and no row is late.
  bool is_ttl = false;
};

std::unique_ptr<Operator> make_dedup(const DedupSpec& spec);

}  // namespace swell
