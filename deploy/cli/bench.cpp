// swell bench
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "deploy/cli/commands.hpp"
#include "deploy/experiment/chart.hpp"
#include "deploy/experiment/instances.hpp"
#include "deploy/experiment/laboratory.hpp"
#include "deploy/experiment/results.hpp"
#include "deploy/launch/signals.hpp"
#include "deploy/machine/description.hpp"

namespace swell {
namespace {

std::string in_brief(const Json& run) {
  std::string text;
  for (const auto& [key, unit] : {std::pair("rate", "tuples/s at most"),
                                  {"tuples_per_s", "tuples/s"},
                                  {"cores", "cores"},
                                  {"p99_ms", "ms p99"}}) {
    if (!run.value(key, Json()).is_number()) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", short_number(run[key]), unit);
  }
  return text;
}

// Every cell runs once before any runs twice, so that a drift in the machine touches them alike.
// Gives the number that failed.
size_t run_grid(const Experiment& experiment, Laboratory& laboratory, Results& results) {
  const size_t total = experiment.repeats * experiment.cells.size();
  const size_t kept = results.runs().size();
  if (kept > 0) spdlog::info("resuming, with {} of {} runs done", kept, total);
  const Instant start = Clock::now();
  size_t failures = 0;
  for (size_t i = 0; i < total; ++i) {
    const RunId id{1 + i / experiment.cells.size(), i % experiment.cells.size()};
    if (results.runs().contains(id)) continue;
    const Json run = laboratory.run(experiment.cells[id.cell]);
    results.add(id, run);
    results.save();

    const size_t done = results.runs().size();
    const double left_s = to_seconds(Clock::now() - start) * static_cast<double>(total - done) /
                          static_cast<double>(done - kept);
    const std::string place = fmt::format("[{}/{}, {:.0f} s left] {}", done, total, left_s,
                                          experiment.cells[id.cell].label());
    if (run["status"] == "ok") {
      spdlog::info("{}: {}", place, in_brief(run));
    } else {
      spdlog::warn("{}: {}", place, run.value("error", ""));
      ++failures;
    }
  }
  return failures;
}

}  // namespace

int bench_command(const Arguments& arguments) {
  const Experiment experiment =
      read_experiment(Document(arguments.experiment), arguments.overrides);
  Laboratory laboratory(experiment);
  hold_stop_signals();
  Results results(arguments.out, experiment,
                  {{"version", 1},
                   {"machine", describe_machine()},
                   {"versions", describe_versions()},
                   {"experiment", experiment.source},
                   {"overrides", arguments.overrides},
                   {"query", Document(experiment.query).root()}});
  results.save();
  const std::string report = (std::filesystem::path(arguments.out) / "report.html").string();
  try {
    if (const size_t failures = run_grid(experiment, laboratory, results)) {
      spdlog::error("{} of {} runs failed; see {}", failures, results.runs().size(), report);
      return exit_failed;
    }
  } catch (const Interrupted& interruption) {
    spdlog::warn("interrupted after {} runs; the same command resumes", results.runs().size());
    return exit_on_signal(interruption.signal);
  }
  spdlog::info("done; see {}", report);
  return exit_done;
}

}  // namespace swell
