// Which rows of two inputs make a pair.
#pragma once

#include <array>
#include <optional>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"
#include "operators/match/reach.hpp"

namespace swell {

// `mark` is a left join that gives each left row once, with the first row that it meets.
enum class JoinKind { inner, left, right, full, semi, anti, mark };

// A semi or an anti join gives left rows alone, and no pairs.
constexpr bool gives_pairs(JoinKind kind) {
  return kind != JoinKind::semi && kind != JoinKind::anti;
}

// Whether it gives the rows of `side` that meet none.
constexpr bool gives_unmatched(JoinKind kind, Port side) {
  return kind == JoinKind::full ||
         (side == right_side
              ? kind == JoinKind::right
              : kind == JoinKind::left || kind == JoinKind::anti || kind == JoinKind::mark);
}

constexpr bool gives_left_rows_once(JoinKind kind) {
  return !gives_pairs(kind) || kind == JoinKind::mark;
}

// A batch of pairs has the fields of the left side, then those of the right, and then the hidden
// columns of the left.
struct Pairing {
  // Each side's schema, with the fields that no pair needs marked as pruned. Those are not kept.
  std::array<Schema, 2> sides;
  // The sides' keys are equal in a pair, and have the same types.
  std::array<expr::BoundExpressions, 2> keys;
  // The rest of the condition, tested on a batch of pairs.
  std::optional<expr::BoundExpression> rest = {};
  std::optional<Reach> reach = {};  // Without it, times do not count.
};

}  // namespace swell
