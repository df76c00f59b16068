#include "query/parts/parts.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plan/logical/names.hpp"
#include "plan/registry/registry.hpp"

namespace swell {

namespace {

// `node` is one name, a list, or an empty place.
std::vector<std::string> nodes_named_by(const Setting& node) {
  std::vector<std::string> names;
  if (!node) return names;
  for (const Setting& each : node.is_list() ? node.items() : std::vector{node}) {
    if (names.size() == max_nodes)
      node.refuse(fmt::format("past the limit of {} nodes", max_nodes));
    check_name(each, each.text());
    if (std::ranges::count(names, each.text()) > 0)
      each.refuse(quote(each.text()) + " is in the list twice");
    names.push_back(each.text());
  }
  return names;
}

Key node_key() { return {"node", value::some_texts(), "The node that it runs on"}; }

}  // namespace

ValueType source_type() {
  return registry().sources.type(
      {node_key(), {"time", event_time_type(), "Gives the rows their event times"}});
}

ValueType sink_type() { return registry().sinks.type({node_key()}); }

Key nodes_key() {
  return {"node", value::some_texts(), "Where it runs; a list partitions its input"};
}

LogicalPlan start_plan(const Document& query, std::span<const Setting> parts) {
  const Setting root(query);
  LogicalPlan plan;
  plan.name = root["name"] ? root["name"].text() : query.file().stem().string();
  plan.text = query.canonical_text();
  std::vector<std::string>& nodes = plan.node_names;
  const auto add = [&nodes](const Setting& owner, const std::string& key) {
    for (const std::string& node : nodes_named_by(owner[key])) {
      if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
    }
    if (nodes.size() > max_nodes)
      owner.refuse(fmt::format("past the limit of {} nodes", max_nodes));
  };
  for (const Setting& part : parts) add(part, "node");
  add(root["runtime"], "parallel");
  if (nodes.empty()) nodes.emplace_back("local");
  plan.runtime = read_runtime(root["runtime"], nodes);
  return plan;
}

std::vector<NodeId> placement_of(const Setting& part, const LogicalPlan& plan) {
  std::vector<NodeId> placement;
  for (const std::string& name : nodes_named_by(part["node"])) {
    const auto found = std::ranges::find(plan.node_names, name);
    placement.push_back(static_cast<NodeId>(found - plan.node_names.begin()));
  }
  return placement;
}

PlanNode node_for(const Setting& part, const std::string& type, bool is_custom,
                  decltype(PlanNode::op) op, const std::vector<std::string>& suffixes,
                  const LogicalPlan& plan) {
  const std::string& name = part.key();
  PlanNode node{part.path(), name, type + (is_custom ? " (custom)" : ""), part, std::move(op)};
  node.placement = placement_of(part, plan);
  for (const std::string& suffix : suffixes)
    node.outputs.push_back({suffix.empty() ? name : fmt::format("{}.{}", name, suffix)});
  return node;
}

PlanNode read_source(const Setting& part, LogicalPlan& plan,
                     const std::optional<EventTimeOptions>& time) {
  const SourceKind& kind = registry().sources.of(part);
  const std::vector<NodeId> placement = placement_of(part, plan);
  LogicalSource source =
      kind.read(part, plan.runtime.options[placement.empty() ? 0 : placement[0]]);
  if (part["time"] || source.time)
    source.time = read_event_time(part["time"], time ? time : source.time, source.live);
  plan.live |= source.live;
  std::vector<std::string> suffixes{""};
  if (source.errors) suffixes.emplace_back("errors");
  if (source.time) suffixes.emplace_back("late");
  return node_for(part, kind.type, kind.is_custom, ScanNode{std::move(source)}, suffixes, plan);
}

PlanNode read_sink(const Setting& part, const LogicalPlan& plan) {
  const SinkKind& kind = registry().sinks.of(part);
  return node_for(part, kind.type, kind.is_custom, SinkNode{kind.read(part, plan.live)}, {}, plan);
}

}  // namespace swell
