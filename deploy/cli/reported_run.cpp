#include "deploy/cli/reported_run.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <system_error>

#include <fmt/format.h>

#include "deploy/cluster/cluster.hpp"
#include "deploy/launch/signals.hpp"
#include "deploy/monitor/stats.hpp"
#include "deploy/monitor/summary.hpp"
#include "plan/settings/files.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

void print(const std::string& text) { std::fputs(text.c_str(), stderr); }

// Not where rows are being typed or printed, which the line would write over.
ShowProgress progress_for(const Arguments& arguments, const LogicalPlan& plan) {
  if (arguments.quiet || !isatty(STDERR_FILENO) ||
      (isatty(STDIN_FILENO) && plan.uses("/dev/stdin")) ||
      (isatty(STDOUT_FILENO) && plan.uses("/dev/stdout"))) {
    return nullptr;
  }
  set_log_prefix(erase_line);
  return [](std::span<const Json> nodes) { print(erase_line + progress_line(run_figures(nodes))); };
}

// With a query that could not be read, any other file might be one of its inputs.
bool holds_only_stats(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return true;
  std::string brace;
  std::string key;
  std::ifstream(path) >> std::setw(16) >> brace >> std::setw(16) >> key;
  return brace.empty() || (brace == "{" && key == R"("status":)");
}

void check_stats_path(const Arguments& arguments, const LogicalPlan& plan) {
  if (arguments.stats == "-") throw UsageError("--stats takes a file; standard output is for rows");
  std::vector<std::filesystem::path> used = files_of_cluster(arguments.cluster);
  used.emplace_back(arguments.query);
  for (const PlanNode& node : plan.nodes)
    used.insert(used.end(), node.files().begin(), node.files().end());
  if (std::ranges::any_of(used,
                          [&](const auto& file) { return is_same_file(arguments.stats, file); })) {
    throw UsageError("--stats would write over " + arguments.stats + ", which the query uses");
  }
  if (const auto reason = why_unwritable(arguments.stats)) {
    throw UsageError("--stats: cannot write " + arguments.stats + ": " + *reason);
  }
}

void write_stats(const std::string& path, const Ending& ending, const Json& figures) {
  std::ofstream file(path);
  file << stats_text(ending, figures);
  file.close();
  if (!file)
    throw std::system_error(errno, std::generic_category(), "--stats: cannot write " + path);
}

}  // namespace

int run_and_report(const Arguments& arguments, const Launch& launch) {
  std::optional<Document> query;
  return run_and_report(arguments, query, launch);
}

int run_and_report(const Arguments& arguments, std::optional<Document>& query,
                   const Launch& launch) {
  LogicalPlan plan;
  RunResult result;
  Watchers watchers;
  const auto attempt = [&result](const auto& step) {
    try {
      if (!result.outcome.failure) step();
    } catch (const std::exception&) {
      result.outcome.failure = failure_to_start();
    }
  };
  attempt([&] { plan = read_and_warn(query.emplace(query_of(arguments))); });
  if (plan.is_explained && !arguments.stats.empty())
    throw UsageError("--stats: EXPLAIN runs nothing, so there are none");
  if (plan.is_explained && !arguments.ui.empty())
    throw UsageError("--ui: EXPLAIN runs nothing, so there is nothing to watch");
  if (plan.is_explained) return print_plan(plan, arguments);
  if (!arguments.stats.empty()) check_stats_path(arguments, plan);
  const bool wants_stats =
      !arguments.stats.empty() && (!result.outcome.failure || holds_only_stats(arguments.stats));
  attempt([&] {
    if (!arguments.ui.empty()) watchers.page.emplace(arguments.ui, arguments.ui_hosts);
    watchers.show_progress = progress_for(arguments, plan);
    hold_stop_signals();
    result = launch(plan, watchers);
    if (watchers.show_progress) print(erase_line);
  });

  const Ending ending = ending_of(result.outcome, plan, !arguments.via.empty());
  const Json figures = run_figures(result.nodes);
  if (!ending.error.empty()) log_error("{}", ending.error);
  if (ending.summarise && !arguments.quiet) {
    const char* word = ending.exit_status != exit_done ? "interrupted"
                       : result.outcome.signal != 0    ? "stopped"
                                                       : "done";
    print(fmt::format("swell: {}: {}", word, closing_summary(figures)));
  }
  if (wants_stats) write_stats(arguments.stats, ending, figures);
  if (watchers.page) watchers.page->say_ended(ending.status, ending.error);
  return ending.exit_status;
}

}  // namespace swell
