// The `on` and `within` of a join, a lookup or a nearby.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "plan/clauses/sides.hpp"
#include "plan/logical/logical_operator.hpp"
#include "plan/settings/keys.hpp"

namespace swell {

// The keys `left` and `right`, `within`, and `kind`.
Keys two_input_keys();
Key within_key();
Key join_kind_key();
bool is_left_join(const Setting& op);

// A condition, cut into keys that are equal on the two sides and the rest of it.
struct BoundJoin {
  Pairing pairing;  // Its sides are the inputs, with nothing pruned yet.
  Sides::Needed needed;
  ColumnUse use;  // Of the condition, and of any late output.

  // For a copy of the operator.
  Pairing pairing_for(const PortSchemas& schemas) const;
};

// Makes the rows of each side into rows of the late output, with nulls for the other side.
std::array<expr::BoundExpressions, 2> late_columns(const PortSchemas& schemas);

// Every call may throw QueryError.
class JoinClause {
 public:
  explicit JoinClause(const Setting& op);

  // For an operator with `within`, which has a late output.
  OperatorTraits timed_traits() const;

  // Every other expression on pairs must first have been qualified.
  BoundJoin bind(std::span<const Schema> inputs, Sides& sides) const;

 private:
  expr::Origin origin_;
  std::vector<expr::Syntax> terms_;  // Joined by AND.
  std::optional<Duration> within_;
};

}  // namespace swell
