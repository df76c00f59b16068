#include "deploy/launch/ending.hpp"

#include <csignal>

#include "transport/core/secrets.hpp"

namespace swell {
namespace {

bool has_file_to_finish(const LogicalPlan& plan, bool remote) {
  return std::ranges::any_of(plan.nodes, [remote](const PlanNode& node) {
    return node.sink() && node.sink()->path &&
           (remote ? !node.sink()->path->string().starts_with("/dev/")
                   : std::filesystem::is_regular_file(node.files().back()));
  });
}

}  // namespace

Ending ending_of(const Outcome& outcome, const LogicalPlan& plan, bool remote) {
  if (!outcome.failure) {
    if (outcome.signal == 0 || plan.live) return {exit_done, "ok", "", true};
    return {exit_on_signal(outcome.signal), "interrupted", "", true};
  }
  const auto& [kind, message] = *outcome.failure;
  if (kind == Failure::Kind::query) return {exit_usage, "failed", message};
  if (kind == Failure::Kind::aborted && outcome.signal != 0) {
    return {exit_on_signal(outcome.signal), "interrupted", message};
  }
  if (kind != Failure::Kind::closed_output) return {exit_failed, "failed", message};
  // The reader has all that it wants, but a file that was cut short is not to be kept quiet.
  if (!has_file_to_finish(plan, remote)) return {exit_done, "interrupted"};
  return {exit_on_signal(SIGPIPE), "interrupted", message + ", so the output files are unfinished"};
}

std::string stats_text(const Ending& ending, const Json& figures) {
  Json stats = {{"status", ending.status}};
  if (!ending.error.empty()) stats["error"] = concealed(ending.error);
  stats.update(figures);
  return stats.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace swell
