#include "deploy/experiment/cell_runner.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "deploy/experiment/instances.hpp"
#include "deploy/experiment/rate_search.hpp"
#include "deploy/monitor/stats.hpp"
#include "deploy/remote/access.hpp"
#include "plan/logical/logical_plan.hpp"
#include "query/read/query.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

void check_ports(const Cluster& cluster, size_t instances) {
  for (const Peer& low : cluster.nodes) {
    for (const Peer& high : cluster.nodes) {
      if (low.address.host != high.address.host || high.address.port <= low.address.port ||
          high.address.port >= low.address.port + instances)
        continue;
      throw UsageError(fmt::format(
          "each of {} instances takes the next port, so {} and {} must be further apart", instances,
          low.address.text(), high.address.text()));
    }
  }
}

void note_inputs(const LogicalPlan& plan, Json& inputs) {
  for (const PlanNode& part : plan.nodes) {
    for (const std::filesystem::path& file : part.files()) {
      struct stat status{};
      if (part.sink() || stat(file.c_str(), &status) != 0) continue;
      inputs[weakly_canonical(file).string()] = {{"bytes", status.st_size},
                                                 {"modified", status.st_mtime}};
    }
  }
}

bool can_be_paced(const PlanNode& node) { return node.source() && node.source()->paced; }
bool measures(const PlanNode& node) { return node.sink() && node.sink()->measurement; }
bool writes_file(const PlanNode& node) { return node.sink() && node.sink()->path; }

}  // namespace

CellRunner::CellRunner(const Experiment& experiment, Venue venue)
    : experiment_(experiment),
      venue_(std::move(venue)),
      checker_(experiment.query, experiment.timeout) {
  const auto rate = experiment.search ? std::optional(experiment.search->from) : std::nullopt;
  std::vector<std::string> refusals;
  for (const GridCell& cell : experiment.cells) {
    try {
      const LogicalPlan plan = read_query(load_query(experiment.query, overrides_for(cell, rate)));
      if (!venue_.cluster.empty())
        check_ports(read_access(venue_.via, Document(venue_.cluster), plan).cluster,
                    cell.instances);
      note_inputs(plan, inputs_);
    } catch (const UsageError& error) {
      refusals.emplace_back(error.what());
    }
  }
  if (refusals.size() == experiment.cells.size()) throw UsageError(refusals[0]);
  for (const std::string& refusal : std::set(refusals.begin(), refusals.end())) {
    log_warning("some cells will fail: {}", refusal);
  }
}

std::vector<std::string> CellRunner::overrides_for(const GridCell& cell,
                                                   std::optional<double> rate) const {
  std::vector<std::string> overrides = cell.overrides;
  LogicalPlan plan = read_query(load_query(experiment_.query, overrides));
  const auto refuse = [this](const char* why) {
    throw UsageError(experiment_.query.string() + ": " + why);
  };
  if (rate) {
    if (std::ranges::none_of(plan.nodes, can_be_paced) ||
        std::ranges::none_of(plan.nodes, measures)) {
      refuse("a search needs a generate source and a measure sink");
    }
    for (const PlanNode& node : plan.nodes) {
      if (!can_be_paced(node)) continue;
      for (const std::string& setting : node.source()->paced(*rate, experiment_.search->length)) {
        const std::string path = node.id + "." + setting.substr(0, setting.find('='));
        for (const std::string& given : cell.overrides) {
          if (assigns_within(given, path))
            refuse("a search sets each generator's rate and length itself");
        }
        overrides.push_back(node.id + "." + setting);
      }
    }
    plan = read_query(load_query(experiment_.query, overrides));
  }
  if (plan.live)
    refuse(
        "this query never ends; give each generator `tuples` or a `duration`, and read no stdin");
  if (plan.runtime.checkpoint)
    refuse("each run would go on from the one before it; leave out runtime.checkpoint");
  if (cell.instances > 1 && std::ranges::any_of(plan.nodes, writes_file)) {
    refuse("several instances would write the same file; use a measure sink");
  }
  return overrides;
}

Json CellRunner::measure(const GridCell& cell, std::optional<double> rate) {
  const std::vector<std::string> overrides = overrides_for(cell, rate);
  if (experiment_.warm_up > Duration()) {
    run_instances(experiment_.query, overrides, cell.instances, experiment_.warm_up, venue_);
  }
  const std::vector<Json> instances =
      run_instances(experiment_.query, overrides, cell.instances, experiment_.timeout, venue_);
  for (const Json& stats : instances) {
    if (stats.contains("timed_out")) return stats;
    if (stats["status"] != "ok") return failed_run(stats.value("error", "it was interrupted"));
    const auto fault = experiment_.check ? checker_.fault_in(stats, overrides) : std::nullopt;
    if (fault) return failed_run(*fault);
  }
  Json figures = {{"status", "ok"}};
  figures.update(combined_figures(instances));
  figures["instances"] = instances;
  return figures;
}

Json CellRunner::search(const GridCell& cell) {
  const RateSearch& terms = *experiment_.search;
  Json best;
  Json last;
  Json tries = Json::array();
  const auto broke = [&last] { return last.contains("error") && !last.contains("timed_out"); };
  const auto holds = [&](double rate) {
    // A run that breaks is no sign of a rate that is too high, so it ends the search.
    if (broke()) return false;
    last = measure(cell, rate);
    const Json p99_ms = last.value("p99_ms", Json());
    tries.push_back({{"rate", rate}, {"p99_ms", p99_ms}});
    if (p99_ms.is_null() || p99_ms > 1e3 * to_seconds(terms.p99)) return false;
    best = last;
    return true;
  };
  // One hiccup of the machine can spoil a try, but none can make a rate hold.
  const auto rate = highest_rate(terms.from, terms.to, [&](double at) {
    return holds(at) || (!last.contains("error") && holds(at));
  });
  if (broke() || (!rate && last.contains("error"))) {
    best = failed_run(fmt::format("at {} tuples/s: {}", tries.back()["rate"].get<double>(),
                                  last.value("error", "")));
  } else if (!rate) {
    best = failed_run(fmt::format("even at {} tuples/s, {}", terms.from,
                                  last["p99_ms"].is_null() ? "no latency was measured"
                                                           : "p99_ms is " + last["p99_ms"].dump()));
  } else {
    best["rate"] = static_cast<uint64_t>(*rate);
  }
  best["tries"] = tries;
  return best;
}

Json CellRunner::run(const GridCell& cell) try {
  return experiment_.search ? search(cell) : measure(cell, std::nullopt);
} catch (const UsageError& error) {
  return failed_run(error.what());
}

}  // namespace swell
