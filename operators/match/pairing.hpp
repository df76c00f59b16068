// Which rows of two inputs make a pair.
#pragma once

#include <array>
#include <optional>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"
#include "transport/core/instant.hpp"

namespace swell {

inline constexpr Port left_side = 0;
inline constexpr Port right_side = 1;

// A batch of pairs has the fields of the left side, then those of the right, and then the hidden
// columns of the left.
struct Pairing {
  // Each side's schema, with the fields that no pair needs marked as pruned. Those are not kept.
  std::array<Schema, 2> sides;
  // The sides' keys are equal in a pair, and have the same types.
  std::array<expr::BoundExpressions, 2> keys;
  std::optional<expr::BoundExpression> rest = {};  // Of the condition, tested on a batch of pairs.
  std::optional<Duration> within = {};             // Without it, times do not count.
};

}  // namespace swell
