// The `window` and `group_by` of an aggregate or a top.
#pragma once

#include <vector>

#include "operators/window/windowed.hpp"
#include "plan/clauses/key_list.hpp"
#include "plan/logical/logical_operator.hpp"
#include "plan/settings/keys.hpp"

namespace swell {

struct GroupingClause {
  static Keys keys();
  // Throws UsageError or QueryError.
  explicit GroupingClause(const Setting& op);
  GroupingClause(Window given, KeyList keys)
      : window(std::move(given)), group_by(std::move(keys)) {}

  OperatorTraits traits() const;
  // Gives the hidden columns of the results. Throws QueryError.
  std::vector<HiddenColumn> bind_window(const Schema& input) const;

  Window window;
  KeyList group_by;
};

}  // namespace swell
