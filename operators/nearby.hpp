// Borealis' Resample: each left row, in order of time, followed by aggregates of the right rows
// that are near it. The second output is for late rows.
#pragma once

#include "expr/bind/bound_aggregate.hpp"
#include "operators/match/pairing.hpp"

namespace swell {

struct NearbySpec {
  Pairing pairing;
  std::vector<BoundAggregate> aggregates;  // Computed over a batch of pairs.
  // Computed from the left row's fields, the result of each aggregate, and the left row's time.
  expr::BoundExpressions select;
  std::array<expr::BoundExpressions, 2> as_late;
};

std::unique_ptr<Operator> make_nearby(const NearbySpec& spec);

}  // namespace swell
