#include "plan/explain/dry_run.hpp"

#include <algorithm>

#include "engine/checkpoint/bucket.hpp"
#include "plan/bind/binder.hpp"
#include "plan/place/factories.hpp"
#include "plan/planner/planner.hpp"
#include "plan/resume/resume.hpp"

namespace swell {

namespace {

std::optional<std::string> why_unknown(const LogicalSource& source, bool is_remote) {
  if (is_remote && source.path && !std::filesystem::exists(source.files.back()))
    return source.path->string() + " is not on this machine";
  if (is_remote && source.has_server) return "only its own host need reach its server";
  if (source.learns_columns) return "they are inferred from live input";
  return std::nullopt;
}

// In rounds, since one such operator may feed another.
void find_outputs(const LogicalPlan& placed, Catalog& catalog) {
  for (bool found = true; std::exchange(found, false);) {
    const LogicalPlan plan = bind_plan(placed, catalog);
    for (const PlanNode* node : awaiting_their_output(plan)) {
      const Schema& input = plan.output(node->inputs[0]).schema;
      node->blaming([&] { catalog.add(*node, node->traits()->find_output(input)); });
      found = true;
    }
  }
}

std::map<StreamRef, std::string> unknown_streams(const LogicalPlan& plan,
                                                 const std::map<StableId, std::string>& sources) {
  std::map<StreamRef, std::string> unknown;
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    const PlanNode& node = plan.nodes[index];
    const std::string* why = sources.contains(node.id) ? &sources.at(node.id) : nullptr;
    for (const StreamRef input : node.inputs) {
      if (unknown.contains(input)) why = &unknown[input];
    }
    for (Port port = 0; why && port < node.outputs.size(); ++port) {
      const bool has_bad_rows = node.source() && node.source()->errors && port == 1;
      if (!has_bad_rows) unknown[{index, port}] = *why;
    }
  }
  return unknown;
}

}  // namespace

DryRun dry_run(const LogicalPlan& placed, std::span<const size_t> workers,
               const std::function<bool(NodeId)>& is_remote) {
  DryRun result{{}, Catalog(placed), {}, {}};
  const auto& options = placed.runtime.checkpoint;
  const std::optional<Manifest> manifest =
      options ? read_manifest(*open_storage(options->path, options->uses_role)) : std::nullopt;
  const bool resumes = manifest && !has_succeeded(placed, *manifest);
  if (resumes) result.catalog.pin_bytes(manifest->source_bytes);
  for (NodeId node = 0; node < workers.size(); ++node) result.catalog.add({node, workers[node]});
  std::map<StableId, std::string> unknown_sources;
  std::map<StableId, std::unique_ptr<Scanner>> opened;
  for (const PlanNode& node : placed.nodes) {
    if (!node.source()) continue;
    node.blaming([&] {
      auto scanner = node.source()->make();
      const bool is_elsewhere = std::ranges::all_of(node.placement, is_remote);
      const bool has_columns =
          resumes && !is_elsewhere && scanner->start_from(saved_position(placed, node, *manifest));
      const auto why = has_columns ? std::nullopt : why_unknown(*node.source(), is_elsewhere);
      SourceDescription found = why ? SourceDescription{{{}, true}} : scanner->open();
      if (why) unknown_sources[node.id] = *why;
      if (!why && node.source()->can_prune) opened[node.id] = std::move(scanner);
      for (const NodeId teller : node.placement)
        result.catalog.add(report_on(node, found.schema, teller, workers[teller]));
      result.findings[node.id] = std::move(found.findings);
    });
  }

  const LogicalPlan whole = completed(placed, result.catalog);
  find_outputs(whole, result.catalog);
  result.plan = plan_physically(bind_plan(whole, result.catalog), result.catalog);
  const LogicalPlan& plan = result.plan.logical;
  result.unknown = unknown_streams(plan, unknown_sources);
  if (resumes)
    resume_from(*manifest, result.plan,
                [&](size_t index) { return !result.unknown.contains({index}); });
  if (manifest && manifest->number > 0) result.checkpoint = manifest;
  for (const PlanNode& node : plan.nodes) {
    if (node.is_bound && opened.contains(node.id))
      node.blaming([&] { opened[node.id]->settle(wanted_schema(node)); });
    if (!node.sink() || (node.sink()->path && is_remote(node.placement[0]))) continue;
    node.blaming([&] {
      const auto sink = node.sink()->make(false);
      if (result.unknown.contains(node.inputs[0])) return;
      sink->bind(plan.output(node.inputs[0]).schema.visible());
      if (resumes) sink->check_output();
    });
  }
  return result;
}

}  // namespace swell
