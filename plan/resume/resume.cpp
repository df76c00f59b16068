#include "plan/resume/resume.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/checksum.hpp"
#include "engine/checkpoint/resumption.hpp"
#include "operators/exchange/partitioners.hpp"
#include "plan/place/exchanges.hpp"
#include "plan/resume/lineage.hpp"

namespace swell {

namespace {

// An operator that had ended starts afresh if more may come to it, as from a source that is new.
void reopen_ended(const LogicalPlan& plan, std::vector<SavedCopies>& saved) {
  std::vector<bool> is_over = which_feed_a_table(plan);
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    const PlanNode& node = plan.nodes[index];
    const bool had_ended =
        !saved[index].empty() && std::ranges::all_of(saved[index], &SavedPart::has_ended);
    if (is_over[index]) continue;
    is_over[index] =
        node.source() ? had_ended : std::ranges::all_of(node.inputs, [&](StreamRef input) {
          return is_over[input.producer];
        });
    if (had_ended && !is_over[index]) saved[index].clear();
  }
}

// With the same placement a node needs only its own files, so each host may have its own folder.
Resumption resumption_of(const PhysicalPlan& plan, PartId id, SavedCopies saved,
                         const Lineage& lineage, size_t workers) {
  const Part& part = plan.graph.parts[id];
  const PlanNode& node = plan.plan_node_of(id);
  Resumption result{identity_of(plan.logical, node), std::move(saved)};
  result.identity.node = plan.graph.nodes[part.node];
  result.identity.lineage = lineage;
  const bool has_stayed =
      !result.saved.empty() && result.saved[0].placement == result.identity.placement;
  if (has_stayed)
    std::erase_if(result.saved,
                  [&](const SavedPart& copy) { return copy.node != result.identity.node; });

  const size_t nodes = node.placement.size();
  const auto place =
      static_cast<size_t>(std::ranges::find(node.placement, part.node) - node.placement.begin());
  const size_t worker = part.worker.value_or(0);
  result.has_the_same_keys = workers == 1 && (has_stayed || nodes == 1);
  result.takes_counts = worker == 0 && (has_stayed || place == 0);
  if (nodes * workers == 1 || node.source() || node.traits()->partitioning != Partitioning::by_key)
    return result;
  result.keys = std::get<OperatorNode>(node.op).binding->partition_keys[0].size();
  result.owns = [=](uint64_t hash) {
    return partition_of(hash, nodes, 1) == place && partition_of(hash, workers, nodes) == worker;
  };
  return result;
}

}  // namespace

std::set<GateId> resume_from(const Manifest& manifest, PhysicalPlan& plan,
                             const MayMake& may_make) {
  const LogicalPlan& logical = plan.logical;
  std::vector<SavedCopies> saved = match_saved_parts(logical, manifest, may_make);
  reopen_ended(logical, saved);
  const std::vector<Lineage> lineages = lineages_of(logical);
  const std::vector<bool> is_saved = which_are_saved(logical);
  const std::vector<bool> feeds_a_table = which_feed_a_table(logical);
  std::map<std::pair<size_t, NodeId>, size_t> workers;
  for (PartId id = 0; id < plan.origins.size(); ++id)
    workers[{plan.origins[id].plan_node, plan.graph.parts[id].node}] +=
        plan.origins[id].role == PartOrigin::Role::copy ? 1 : 0;

  std::set<GateId> gates;
  for (PartId id = 0; id < plan.origins.size(); ++id) {
    const auto [index, role] = plan.origins[id];
    Part& part = plan.graph.parts[id];
    const PlanNode& node = logical.nodes[index];
    if (role != PartOrigin::Role::copy || feeds_a_table[index]) continue;
    for (Port port = 0; port < node.inputs.size() && manifest.number > 0; ++port) {
      if (feeds_a_table[node.inputs[port].producer] && port != part.table_input)
        part.repeated_inputs.insert(port);
    }
    part.stateless &= part.repeated_inputs.empty();
    if (!saved[index].empty()) gates.insert(node.gate);
    if (is_saved[index] && node.is_bound)
      part.resumption = std::make_shared<Resumption>(
          resumption_of(plan, id, saved[index], lineages[index], workers[{index, part.node}]));
  }
  return gates;
}

void check_checkpoint_settings(const LogicalPlan& plan, const Setting& runtime) {
  const auto& options = plan.runtime.checkpoint;
  if (options && !options->suspends && !plan.live)
    runtime["checkpoint"]["on_stop"].refuse(
        "a stop closes no window of a bounded query, so it can only suspend");
  for (const PlanNode& node : plan.nodes) {
    if (!options && node.sink() && node.sink()->needs_checkpoints)
      node.setting["delivery"].refuse(
          "exactly once needs checkpoints; give the query a folder for them with --state");
    if (options && node.sink() && node.sink()->why_written_once)
      node.setting["path"].refuse("the query has checkpoints, and " +
                                  *node.sink()->why_written_once);
    const bool cannot_save = node.source() ? node.source()->resuming == Resuming::refused
                                           : node.traits() && node.traits()->refuses_checkpoints;
    if (options && cannot_save)
      node.setting.refuse(
          "its class has no save() and restore(), so it cannot run with checkpoints; derive it "
          "from swell::Checkpointed, or from swell::CheckpointedByKey if its state is by key");
  }
}

std::string digest_of_meaning(const LogicalPlan& plan) {
  Json root = Json::parse(plan.text);
  root.erase("runtime");
  for (const char* section : {"sources", "operators", "sinks", "tables", "views"}) {
    Json parts = root.value(section, Json::object());
    root.erase(section);
    for (const auto& [name, part] : parts.items()) {
      part.erase("node");
      if (!part.empty()) root[section][name] = part;
    }
  }
  const std::string text = nlohmann::json(root).dump();
  return fmt::format("{:016x}", checksum_of(std::as_bytes(std::span(text))));
}

bool has_succeeded(const LogicalPlan& plan, const Manifest& manifest) {
  if (manifest.has_succeeded && manifest.text_digest != digest_of_meaning(plan)) {
    throw QueryError::located(
        fmt::format("the checkpoint in {} is of a different query, which has finished; choose "
                    "another folder, or remove this one",
                    plan.runtime.checkpoint->path.string()));
  }
  return manifest.has_succeeded;
}

}  // namespace swell
