#include "operators/window/windowed.hpp"

#include "data/error.hpp"
#include "operators/state/timing.hpp"
#include "operators/window/local_windows.hpp"

namespace swell {

void check_window(const Window& window) {
  if (window.kind == Window::Kind::whole) return;
  const bool steps = window.kind != Window::Kind::session;
  if (window.size < 1 || (steps && window.every < 1))
    throw QueryError("window", "its lengths must be more than zero");
  if (steps && (window.size - 1) / window.every >= max_windows_over_a_row) {
    throw QueryError("window.every",
                     "each row would be in more than the limit of 100,000 windows; lengthen "
                     "`every`, or shorten `size`");
  }
  if (!window.timezone.empty()) std::ignore = LocalWindows(window.timezone, window.size);
}

std::vector<Field> Windowed::project_keys(const std::vector<std::string>& group_by,
                                          const expr::Scope& scope) {
  std::vector<Field> keys;
  for (const std::string& name : group_by) {
    const expr::Origin origin("group_by", name);
    keys.push_back(expr::project(projection_, {expr::Syntax::Kind::column, origin.text(), name},
                                 origin, scope));
  }
  return keys;
}

Timing Windowed::open_windows(const Window& window, const Schema& input,
                              std::span<const Field> keys, States blank, Half half) {
  goes_by_time_ = window.goes_by_time();
  if (goes_by_time_) require_times(input, "window");
  if (input.is_timed()) projection_.pass(input.fields.size());
  const auto make = window.kind == Window::Kind::session ? make_session_windows
                    : window.kind == Window::Kind::count ? make_count_windows
                                                         : make_sliced_windows;
  windows_ = make(window, {Schema{{keys.begin(), keys.end()}}.layouts(), std::move(blank),
                           input.is_timed(), half});
  if (window.kind == Window::Kind::session) return Timing::sessions;
  if (window.kind == Window::Kind::time) return Timing::windows;
  return window.kind == Window::Kind::count && input.is_timed() ? Timing::rows : Timing::none;
}

const char* Windowed::state_hint() const {
  return goes_by_time_ ? "let windows close sooner, with a shorter time.delay at the source or "
                         "shorter windows, or divide its groups among several nodes"
                       : "give it a window of time, so that groups can be let go, or divide them "
                         "among several nodes";
}

void Windowed::on_batch(Port /*port*/, const Batch& batch, Output& output) {
  const auto [timely, late] = sift(batch, windows_->open_from(), arena_);
  for (const Batch& rows : expr::projected(projection_, timely)) windows_->add(rows);
  if (late.size() > 0) output.emit(late_port, without_times(late));
}

}  // namespace swell
