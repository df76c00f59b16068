// An `on` condition, cut into keys that are equal on the two sides and the rest.
#pragma once

#include "expr/bind/condition.hpp"
#include "operators/match/sides.hpp"

namespace swell {

// Every call may throw QueryError.
class JoinCondition {
 public:
  explicit JoinCondition(const std::string& on);

  // Judged with no schema, so it may yet prove to have none.
  bool seems_to_have_key() const;

  struct Bound {
    std::vector<Layout> keys;
    std::optional<expr::Condition> rest;  // Of Sides::both().
  };

  // Adds the keys to each side's projection. This must outlive what it gives.
  Bound bind(Sides& sides, std::span<expr::Projection, 2> projections);

  // Adds one side's keys, knowing nothing of the other's columns. Their types may differ from the
  // other's, but only as Hashing::across_types allows.
  void project_keys(Port side, const Schema& input, expr::Projection& projection) const;

 private:
  expr::Origin origin_;
  std::vector<expr::Syntax> terms_;  // Joined by AND.
};

}  // namespace swell
