#include "deploy/launch/restarts.hpp"

#include <algorithm>

#include "deploy/launch/subprocess.hpp"
#include "transport/core/log.hpp"

namespace swell {

namespace {

bool has_completed_a_checkpoint(const RunResult& result) {
  return std::ranges::any_of(result.nodes, [](const Json& node) {
    return node.contains("checkpoints") && node["checkpoints"]["completed"] > 0;
  });
}

Duration pause_before_restart(uint64_t in_a_row) {
  using namespace std::chrono_literals;
  return std::min<Duration>(100ms * (1 << std::min<uint64_t>(in_a_row, 10)), 30s);
}

}  // namespace

RunResult run_with_restarts(LogicalPlan plan,
                            const std::function<RunResult(const LogicalPlan&)>& run) {
  std::optional<CheckpointOptions>& options = plan.runtime.checkpoint;
  for (uint64_t in_a_row = 0;; ++in_a_row, ++options->restarts_so_far) {
    RunResult result = run(plan);
    if (!options || !result.has_lost_a_node) return result;
    if (has_completed_a_checkpoint(result)) in_a_row = 0;
    if (in_a_row >= options->restarts) return result;
    const Duration pause = pause_before_restart(in_a_row);
    log_warning("{}; starting again from the last checkpoint in {}",
                result.outcome.failure->message, spell_duration(pause));
    try {
      wait_for_subprocesses(Clock::now() + pause, [] { return false; });
    } catch (const Interrupted& interruption) {
      return {{std::nullopt, interruption.signal}, result.nodes};
    }
  }
}

}  // namespace swell
