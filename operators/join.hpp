// Pairs the rows of two streams that meet a condition and are within reach. A pair leaves as soon
// as both its rows have come, or with no reach when the inputs end. The second output is for late
// rows.
#pragma once

#include "operators/match/pairing.hpp"

namespace swell {

struct JoinSpec {
  Pairing pairing;
  JoinKind kind = JoinKind::inner;
  expr::BoundExpressions select;  // Computed from a batch of pairs.
  std::array<expr::BoundExpressions, 2> as_late;
};

std::unique_ptr<Operator> make_join(const JoinSpec& spec);

}  // namespace swell
