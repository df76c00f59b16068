// The `on`, `kind`, and `within` or `window` of an operator that pairs rows.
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
Key join_kind_key(const Setting::Names& kinds);
JoinKind read_join_kind(const Setting& op);

// A condition, cut into keys that are equal on the two sides and the rest of it.
struct BoundJoin {
  Pairing pairing;  // Its sides are the inputs, with nothing pruned yet.
  Sides::Needed needed;
  ColumnUse use;  // The columns that the condition and any late output use.

  // For a copy of the operator.
  Pairing pairing_for(const PortSchemas& schemas) const;
  // For an operator with two streams.
  Binding with_late_output(Schema output, const Sides& sides, decltype(Binding::make) make) const;
};

// Makes the rows of each side into rows of the late output, with nulls for the other side.
std::array<expr::BoundExpressions, 2> late_columns(const PortSchemas& schemas);

// Throws QueryError unless both inputs have event times.
void require_times_of_both(std::span<const Schema> inputs);

// Every call may throw QueryError.
class JoinClause {
 public:
  explicit JoinClause(const Setting& op);
  // A pair meets all of `terms`.
  JoinClause(expr::Origin origin, std::vector<expr::Syntax> terms, std::optional<Reach> reach)
      : origin_(std::move(origin)), terms_(std::move(terms)), reach_(std::move(reach)) {}

  bool has_reach() const { return reach_.has_value(); }
  // For an operator with two streams, which has a late output.
  OperatorTraits stream_traits() const;

  // Every other expression on pairs must first have been qualified.
  BoundJoin bind(std::span<const Schema> inputs, Sides& sides) const;
  BoundJoin bind_streams(std::span<const Schema> inputs, Sides& sides) const;

 private:
  expr::Origin origin_;
  std::vector<expr::Syntax> terms_;  // Joined by AND.
  std::optional<Reach> reach_;
};

}  // namespace swell
