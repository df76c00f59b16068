// Pairs each left row with the latest right row of its key that is no later. A row leaves once the
// watermark has passed it, in order of time. The second output is for late rows.
#pragma once

#include "operators/match/pairing.hpp"

namespace swell {

struct AsOfSpec {
  Pairing pairing;  // Only its sides and keys count.
  bool keeps_unmatched = false;
  bool strict = false;            // A right row of the same time is too late.
  expr::BoundExpressions select;  // Computed from a batch of pairs.
  std::array<expr::BoundExpressions, 2> as_late;
};

std::unique_ptr<Operator> make_asof(const AsOfSpec& spec);

}  // namespace swell
