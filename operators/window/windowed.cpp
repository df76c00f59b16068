#include "operators/window/windowed.hpp"

#include "data/error.hpp"
#include "operators/state/timing.hpp"

namespace swell {

namespace {

expr::BoundExpressions columns_for_windows(const GroupBy& group_by,
                                           const expr::BoundExpressions& values) {
  expr::BoundExpressions columns = group_by.keys;
  columns.insert(columns.end(), values.begin(), values.end());
  if (const auto time = group_by.input.find(HiddenColumn::event_time))
    columns.push_back(expr::BoundExpression::column(group_by.input, *time));
  return columns;
}

}  // namespace

Windowed::Windowed(const GroupBy& group_by, const expr::BoundExpressions& values, States blank,
                   Phase phase)
    : input_fields_(group_by.input.fields.size()),
      goes_by_time_(group_by.window.goes_by_time()),
      projection_(columns_for_windows(group_by, values)) {
  Grouping grouping{layouts_of(group_by.keys),
                    std::move(blank),
                    group_by.input.is_timed(),
                    phase,
                    group_by.key_columns.value_or(key_columns(group_by.keys, group_by.input)),
                    group_by.window.meaning()};
  const Window::Kind kind = group_by.window.kind;
  const auto make = kind == Window::Kind::session ? make_session_windows
                    : kind == Window::Kind::count ? make_count_windows
                                                  : make_sliced_windows;
  windows_ = make(group_by.window, std::move(grouping));
}

const char* Windowed::state_hint() const {
  return goes_by_time_ ? "let windows close sooner, with a shorter time.delay at the source or "
                         "shorter windows, or divide its groups among several nodes"
                       : "give it a window of time, so that groups can be let go, or divide them "
                         "among several nodes";
}

void Windowed::on_batch(Port /*port*/, const Batch& batch, Output& output) {
  const auto [timely, late] = sift(batch, windows_->open_from(), arena_);
  projection_.for_each(timely, [this](const Batch& rows) { windows_->add(rows); });
  if (late.size() > 0) output.emit(late_port, late.first_columns(input_fields_));
}

}  // namespace swell
