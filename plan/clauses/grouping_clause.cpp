#include "plan/clauses/grouping_clause.hpp"

#include "operators/window/local_windows.hpp"
#include "plan/logical/expressions.hpp"

namespace swell {

namespace {

ValueType window_length() {
  const auto check = [](const Setting& length) {
    if (length.is_text() && length.text().starts_with('-'))
      length.refuse(R"(found a negative duration, expected one such as "10s")");
    if (length.duration() == Duration::zero())
      length.refuse(R"(found zero, expected a duration longer than that, such as "10s")");
  };
  return {check, value::duration().schema};
}

ValueType window_type() {
  const Key size{"size", window_length(), "The length of each window", required};
  const ValueType rows = value::integer(1, uint64_t{1} << 53);
  return value::by_type({
      {"tumbling", "Back to back", {size, {"timezone", value::text(), "Whose clock they go by"}}},
      {"sliding",
       "One starts at each multiple of `every`",
       {size, {"every", window_length(), "From the start of one to the next", required}}},
      {"session",
       "Ends `gap` after its last row",
       {{"gap", window_length(), "The silence that ends a session", required}}},
      {"count",
       "So many rows of a group",
       {{"size", rows, "The rows in each window", required},
        {"every", rows, "The rows from the start of one to the next"}}},
  });
}

Window read_window(const Setting& window) {
  if (!window) return {};
  const std::string type = window["type"].text();
  if (type == "session") return {Window::Kind::session, window["gap"].duration().count()};
  const bool counts = type == "count";
  const auto length = [counts](const Setting& setting) {
    return counts ? setting.signed_integer() : setting.duration().count();
  };
  Window result{counts ? Window::Kind::count : Window::Kind::time, length(window["size"])};
  result.every = window["every"] ? length(window["every"]) : result.size;
  if ((result.size - 1) / result.every >= max_windows_over_a_row) {
    throw QueryError("window.every",
                     "each row would be in more than the limit of 100,000 windows; lengthen "
                     "`every`, or shorten `size`");
  }
  if (const auto zone = window["timezone"]) {
    result.timezone = zone.text();
    if (result.timezone.empty())
      zone.refuse("it is empty; expected a name such as 'America/New_York'");
    std::ignore = LocalWindows(result.timezone, result.size);
  }
  return result;
}

}  // namespace

Keys GroupingClause::keys() {
  return {{"window", window_type(), "Which rows are taken together; without it, the whole input"},
          {"group_by", value::texts(), "The columns whose values make a group"}};
}

GroupingClause::GroupingClause(const Setting& op)
    : window(read_window(op["window"])), group_by(read_column_names(op["group_by"])) {}

OperatorTraits GroupingClause::traits() const {
  // A count window closes on its last row, not on a watermark, so it cannot be merged.
  const bool counts = window.kind == Window::Kind::count;
  return {.partitioning = group_by.empty() ? Partitioning::single : Partitioning::by_key,
          .has_state = true,
          .needs_order = counts,
          .order = counts ? OperatorTraits::Order::by_arrival : OperatorTraits::Order::by_time,
          .has_late_output = true};
}

expr::BoundExpressions GroupingClause::bind_keys(const Schema& input) const {
  const expr::Scope scope(input);
  expr::BoundExpressions keys;
  for (const expr::Expression& key : group_by)
    keys.push_back(expr::BoundExpression::value(key, scope));
  return keys;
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
