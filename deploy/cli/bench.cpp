// swell bench
#include <fmt/format.h>

#include "deploy/cli/commands.hpp"
#include "deploy/experiment/cell_runner.hpp"
#include "deploy/experiment/chart.hpp"
#include "deploy/experiment/instances.hpp"
#include "deploy/experiment/results.hpp"
#include "deploy/launch/signals.hpp"
#include "deploy/machine/description.hpp"
#include "query/read/query.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

std::string in_brief(const Experiment& experiment, const Json& run) {
  std::string text;
  if (experiment.search) {
    text = fmt::format("holds {} {} tuples/s a generator",
                       run["rate"] < experiment.search->to ? "up to" : "at least",
                       short_number(run["rate"]));
  }
  for (const auto& [key, unit] :
       {std::pair("tuples_per_s", "tuples/s"), {"cores", "cores"}, {"p99_ms", "ms p99"}}) {
    if (!run[key].is_number()) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", short_number(run[key]), unit);
  }
  return text;
}

// Every cell runs once before any runs twice, so that a drift in the machine touches them alike.
// Gives the number that failed.
size_t run_grid(const Experiment& experiment, CellRunner& runner, Results& results) {
  const size_t total = experiment.repeats * experiment.cells.size();
  const auto run_number = [&](size_t i) {
    return RunId{1 + i / experiment.cells.size(), i % experiment.cells.size()};
  };
  size_t kept = 0;
  for (size_t i = 0; i < total; ++i) kept += results.has_succeeded(run_number(i)) ? 1U : 0U;
  if (kept > 0) log_info("resuming, with {} of {} runs done", kept, total);
  const Instant start = Clock::now();
  size_t failures = 0;
  for (size_t i = 0, done = kept; i < total; ++i) {
    const RunId id = run_number(i);
    if (results.has_succeeded(id)) continue;
    const Json run = runner.run(experiment.cells[id.cell]);
    results.add(id, run);
    ++done;
    const double left_s = to_seconds(Clock::now() - start) * static_cast<double>(total - done) /
                          static_cast<double>(done - kept);
    const std::string place =
        fmt::format("[{}/{}, {:.0f} s left] repeat {}{}{}", done, total, left_s, id.repeat,
                    experiment.axes.empty() ? "" : " of ", experiment.cells[id.cell].label());
    if (run["status"] == "ok") {
      log_info("{}: {}", place, in_brief(experiment, run));
    } else {
      log_warning("{}: {}", place, run.value("error", ""));
      ++failures;
    }
  }
  results.save();
  return failures;
}

}  // namespace

int bench_command(const Arguments& arguments) {
  const Experiment experiment =
      read_experiment(Document(arguments.experiment), arguments.overrides);
  CellRunner runner(experiment, {arguments.cluster, arguments.via});
  Json machine = describe_machine();
  if (!arguments.cluster.empty())
    machine["cluster"] = {{"via", arguments.via}, {"file", Document(arguments.cluster).root()}};
  hold_stop_signals();
  Results results(arguments.out, experiment,
                  {{"version", 1},
                   {"machine", machine},
                   {"versions", describe_versions()},
                   {"experiment", experiment.source},
                   {"overrides", arguments.overrides},
                   {"inputs", runner.inputs()},
                   {"query", load_query(experiment.query).root()}});
  results.save();
  const std::string report = (std::filesystem::path(arguments.out) / "report.html").string();
  try {
    if (const size_t failures = run_grid(experiment, runner, results)) {
      log_error("{} of {} runs failed; see {}", failures, results.runs().size(), report);
      return exit_failed;
    }
  } catch (const Interrupted& interruption) {
    results.save();
    log_warning("interrupted after {} runs; the same command resumes", results.runs().size());
    return exit_on_signal(interruption.signal);
  }
  log_info("done; see {}", report);
  return exit_done;
}

}  // namespace swell
