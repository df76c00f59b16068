#include "deploy/experiment/checker.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "deploy/experiment/instances.hpp"
#include "plan/explain/dry_run.hpp"
#include "plan/planner/planner.hpp"
#include "query/read/query.hpp"

namespace swell {
namespace {

// The last digits of a sum of floats depend on the order of its rows.
bool same(const Json& found, const Json& expected) {
  if (!found.is_number_float() || !expected.is_number_float()) return found == expected;
  return std::abs(found.get<double>() - expected.get<double>()) <=
         1e-9 * std::abs(expected.get<double>());
}

// What turns the query into its reference, given how far each generator got in the run.
void add_reference_overrides(const LogicalPlan& plan, const Json& stats,
                             std::vector<std::string>& overrides) {
  // One process must hold the state of all the nodes.
  overrides.insert(overrides.end(), {"runtime=null", "runtime.state_limit=1TiB"});
  if (plan.is_script) overrides.emplace_back("views=null");
  for (const PlanNode& node : plan.nodes) {
    std::vector<std::string> settings;
    if (node.source() && node.source()->unpaced)
      settings = node.source()->unpaced(stats["sources"][node.name]["rows"]);
    // The run's own output is not to be written over.
    if (node.sink() && node.sink()->path) settings = {"type=stdout", "path=null"};
    if (node.setting["node"]) settings.emplace_back("node=null");
    for (const std::string& setting : settings) overrides.push_back(node.id + "." + setting);
  }
}

// Rows have no fixed order after a part with several inputs.
void forget_order_after_merges(const Graph& graph, Json& sinks) {
  std::vector<bool> merged;
  for (const Part& part : graph.parts) {
    merged.push_back(part.inputs.size() > 1 ||
                     (!part.inputs.empty() && merged[graph.streams[part.inputs[0]].producer]));
    if (merged.back() && part.outputs.empty()) sinks[part.name].erase("out_of_order");
  }
}

}  // namespace

std::optional<std::string> compare_sinks(const Json& found, const Json& expected) {
  for (const auto& [name, sink] : expected.items()) {
    for (const auto& [key, value] : sink.items()) {
      const Json got = found.value(name, Json::object()).value(key, Json());
      if (same(got, value)) continue;
      return fmt::format("a wrong result: {} of sink {} is {}, expected {}", key, quote(name),
                         got.dump(), value.dump());
    }
  }
  return std::nullopt;
}

std::optional<std::string> Checker::fault_in(const Json& stats,
                                             std::vector<std::string> overrides) {
  const LogicalPlan plan = read_query(load_query(query_, overrides));
  add_reference_overrides(plan, stats, overrides);
  const Document reference = load_query(query_, overrides);
  Json& expected = expected_sinks_[reference.canonical_text()];
  if (expected.is_null()) {
    const Json run = run_instances(query_, overrides, 1, timeout_)[0];
    if (run["status"] != "ok") {
      return "it could not be checked in one process: " + run.value("error", "interrupted");
    }
    expected = run["sinks"];
  }
  Json comparable = expected;
  const auto is_remote = [](NodeId) { return true; };
  const PhysicalPlan shape =
      plan.is_script ? dry_run(plan, Catalog(plan).workers(), is_remote).plan : outline_of(plan);
  forget_order_after_merges(shape.graph, comparable);
  return compare_sinks(stats["sinks"], comparable);
}

}  // namespace swell
