#include "plan/clauses/grouping_clause.hpp"

#include "plan/clauses/window_clause.hpp"

namespace swell {

Keys GroupingClause::keys() {
  return {{"window", window_type(), "Which rows are taken together; without it, the whole input"},
          {"group_by", value::texts(), "The columns or expressions whose values make a group"}};
}

GroupingClause::GroupingClause(const Setting& op)
    : window(read_window(op["window"])), group_by(op["group_by"]) {}

OperatorTraits GroupingClause::traits() const {
  // A count window closes on its last row, not on a watermark, so it cannot be merged.
  const bool counts = window.kind == Window::Kind::count;
  return {.partitioning = group_by.empty() ? Partitioning::single : Partitioning::by_key,
          .has_state = true,
          .needs_order = counts,
          .order = counts ? OperatorTraits::Order::by_arrival : OperatorTraits::Order::by_time,
          .waits = window.wait(),
          .has_late_output = true};
}

std::vector<HiddenColumn> GroupingClause::bind_window(const Schema& input) const {
  if (window.goes_by_time()) {
    require_times(input, "window");
    return {HiddenColumn::window_start, HiddenColumn::event_time};
  }
  if (window.kind == Window::Kind::count && input.is_timed()) return {HiddenColumn::event_time};
  return {};
}

}  // namespace swell
