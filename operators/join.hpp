// Pairs the rows of two streams that meet a condition and are near in time. A pair leaves as soon
// as both its rows have come. The second output is for late rows.
#pragma once

#include "operators/match/pairing.hpp"

namespace swell {

struct JoinSpec {
  Pairing pairing;
  bool keeps_unmatched_left = false;
  expr::BoundExpressions select;  // From a batch of pairs.
  std::array<expr::BoundExpressions, 2> as_late;
};

std::unique_ptr<Operator> make_join(const JoinSpec& spec);

}  // namespace swell
