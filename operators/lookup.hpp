// Pairs the rows of a stream, in their order, with those of a table. The table is its second input,
// which must be read to its end first.
#pragma once

#include "operators/match/pairing.hpp"

namespace swell {

struct LookupSpec {
  Pairing pairing;
  JoinKind kind = JoinKind::inner;  // Not right or full.
  expr::BoundExpressions select;    // Computed from a batch of pairs.
};

std::unique_ptr<Operator> make_lookup(const LookupSpec& spec);

}  // namespace swell
