#include "deploy/experiment/laboratory.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "deploy/experiment/instances.hpp"
#include "deploy/experiment/rate_search.hpp"
#include "deploy/monitor/stats.hpp"
#include "deploy/query/plan.hpp"

namespace swell {
namespace {

Json failed(const std::string& why) { return {{"status", "failed"}, {"error", why}}; }

bool has_part(const Plan& plan, const std::string& type, bool is_sink) {
  return std::ranges::any_of(plan.facts, [&](const PartFacts& part) {
    return part.type == type && part.is_sink == is_sink;
  });
}

}  // namespace

Laboratory::Laboratory(const Experiment& experiment)
    : experiment_(experiment), checker_(experiment.query, experiment.timeout) {
  const auto rate = experiment.search ? std::optional(experiment.search->from) : std::nullopt;
  std::optional<std::string> first_refusal;
  for (const Cell& cell : experiment.cells) {
    try {
      overrides_for(cell, rate);
      return;
    } catch (const UsageError& error) {
      if (!first_refusal) first_refusal = error.what();
    }
  }
  throw UsageError(*first_refusal);
}

std::vector<std::string> Laboratory::overrides_for(const Cell& cell,
                                                   std::optional<double> rate) const {
  std::vector<std::string> overrides = cell.overrides;
  Plan plan = plan_query(Document(experiment_.query, overrides));
  const auto refuse = [this](const char* why) {
    throw UsageError(experiment_.query.string() + ": " + why);
  };
  if (rate) {
    if (!has_part(plan, "generate", false) || !has_part(plan, "measure", true)) {
      refuse("a search needs a generate source and a measure sink");
    }
    for (PartId id = 0; id < plan.facts.size(); ++id) {
      if (plan.facts[id].type != "generate") continue;
      const std::string path = "sources." + plan.graph.parts[id].name;
      if (cell.settings.contains(path + ".rate"))
        refuse("the grid varies a rate that the search sets");
      overrides.insert(overrides.end(),
                       {path + ".tuples=null", fmt::format("{}.rate={}", path, *rate),
                        fmt::format("{}.duration={}ns", path, experiment_.search->length.count())});
    }
    plan = plan_query(Document(experiment_.query, overrides));
  }
  if (plan.live)
    refuse(
        "this query never ends; give each generator `tuples` or a `duration`, and read no stdin");
  if (cell.instances > 1 && has_part(plan, "file", true)) {
    refuse("several instances would write the same file; use a measure sink");
  }
  return overrides;
}

Json Laboratory::measure(const Cell& cell, std::optional<double> rate) {
  const std::vector<std::string> overrides = overrides_for(cell, rate);
  if (experiment_.warm_up > Duration()) {
    run_instances(experiment_.query, overrides, cell.instances, experiment_.warm_up);
  }
  const std::vector<Json> instances =
      run_instances(experiment_.query, overrides, cell.instances, experiment_.timeout);
  for (const Json& stats : instances) {
    if (stats["status"] != "ok") return failed(stats.value("error", "it was interrupted"));
    const auto fault = experiment_.check ? checker_.fault_in(stats, overrides) : std::nullopt;
    if (fault) return failed(*fault);
  }
  Json figures = {{"status", "ok"}};
  figures.update(combined_figures(instances));
  figures["instances"] = instances;
  return figures;
}

Json Laboratory::search(const Cell& cell) {
  const RateSearch& terms = *experiment_.search;
  Json best;
  Json last;
  Json tries = Json::array();
  const auto holds = [&](double rate) {
    // A run that fails is no sign of a rate that is too high, so it ends the search.
    if (last.contains("error")) return false;
    last = measure(cell, rate);
    const Json p99_ms = last.value("p99_ms", Json());
    tries.push_back({{"rate", rate}, {"p99_ms", p99_ms}});
    if (p99_ms.is_null() || p99_ms > 1e3 * to_seconds(terms.p99)) return false;
    best = last;
    return true;
  };
  const std::optional<double> rate = highest_rate(terms.from, terms.to, holds);
  if (last.contains("error")) {
    best = last;
  } else if (!rate) {
    best =
        failed(fmt::format("even at {} tuples/s, p99_ms is {}", terms.from, last["p99_ms"].dump()));
  } else {
    best["rate"] = static_cast<uint64_t>(*rate);
  }
  best["tries"] = tries;
  return best;
}

Json Laboratory::run(const Cell& cell) try {
  return experiment_.search ? search(cell) : measure(cell, std::nullopt);
} catch (const UsageError& error) {
  return failed(error.what());
}

}  // namespace swell
