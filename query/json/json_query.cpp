#include "query/json/json_query.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plan/logical/names.hpp"
#include "plan/place/endless_waits.hpp"
#include "plan/place/file_clashes.hpp"
#include "plan/place/placement.hpp"
#include "plan/registry/registry.hpp"
#include "query/json/wiring.hpp"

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

// In the order in which the query's parts first name them, and then `runtime.parallel`.
std::vector<std::string> read_node_names(const Setting& query) {
  std::vector<std::string> nodes;
  const auto add = [&nodes](const Setting& owner, const std::string& key) {
    for (const std::string& node : nodes_named_by(owner[key])) {
      if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
    }
    if (nodes.size() > max_nodes)
      owner.refuse(fmt::format("past the limit of {} nodes", max_nodes));
  };
  for (const Setting& section : query.members()) {
    if (section.key() != "sources" && section.key() != "operators" && section.key() != "sinks")
      continue;
    for (const Setting& part : section.members()) add(part, "node");
  }
  add(query["runtime"], "parallel");
  if (nodes.empty()) nodes.emplace_back("local");
  return nodes;
}

ValueType section_of(const ValueType& parts) {
  const auto check = [parts](const Setting& section) {
    const std::vector<Setting> members = section.members();
    if (members.size() > max_operators)
      section.refuse(fmt::format("found {}, past the limit of {}", members.size(), max_operators));
    for (const Setting& part : members) check_name(section, part.key());
    parts.check(section);
  };
  return {check, parts.schema};
}

// Reads the parts of a query, in its order, once the plan has its nodes and its runtime.
class PartReader {
 public:
  explicit PartReader(LogicalPlan& plan) : plan_(plan) {}

  std::vector<UnwiredNode> read(const Setting& query) {
    read_each(query["sources"], &PartReader::add_source);
    read_each(query["operators"], &PartReader::add_operator);
    read_each(query["sinks"], &PartReader::add_sink);
    return std::move(nodes_);
  }

 private:
  void read_each(const Setting& section, void (PartReader::*add)(const Setting&)) {
    for (const Setting& part : section.members()) {
      try {
        (this->*add)(part);
      } catch (const QueryError& error) {
        throw UsageError(error.at(part.label()));
      }
    }
  }

  std::vector<NodeId> placement_of(const Setting& part) const {
    std::vector<NodeId> placement;
    for (const std::string& name : nodes_named_by(part["node"])) {
      const auto found = std::ranges::find(plan_.node_names, name);
      placement.push_back(static_cast<NodeId>(found - plan_.node_names.begin()));
    }
    return placement;
  }

  // The plan node has an output for each of `suffixes`.
  void add(const std::string& section, const Setting& part, const auto& kind,
           decltype(PlanNode::op) op, const std::vector<std::string>& suffixes) {
    const std::string& name = part.key();
    UnwiredNode& added = nodes_.emplace_back(
        UnwiredNode{{section + "." + name, name, kind.type + (kind.is_custom ? " (custom)" : ""),
                     part, std::move(op)}});
    added.node.placement = placement_of(part);
    for (const std::string& suffix : suffixes)
      added.node.outputs.push_back({suffix.empty() ? name : fmt::format("{}.{}", name, suffix)});
    for (const Key& key : kind.keys) {
      if (!key.type.names_streams) continue;
      const Setting value = part[key.name];
      std::ranges::copy(value.is_list() ? value.items() : std::vector{value},
                        std::back_inserter(added.inputs));
    }
  }

  void add_source(const Setting& part) {
    const SourceKind& kind = registry().sources.of(part);
    const std::vector<NodeId> placement = placement_of(part);
    LogicalSource source =
        kind.read(part, plan_.runtime.options[placement.empty() ? 0 : placement[0]]);
    if (part["time"] || source.time)
      source.time = read_event_time(part["time"], source.time, source.live);
    plan_.live |= source.live;
    std::vector<std::string> suffixes{""};
    if (source.errors) suffixes.emplace_back("errors");
    if (source.time) suffixes.emplace_back("late");
    add("sources", part, kind, ScanNode{std::move(source)}, suffixes);
  }

  void add_operator(const Setting& part) {
    const OperatorKind& kind = registry().operators.of(part);
    const std::shared_ptr<const LogicalOperator> logical = kind.read(part);
    OperatorTraits traits = logical->traits();
    traits.skips_bad_rows =
        !kind.is_custom && part["on_error"] && part["on_error"].text() == "skip";
    traits.can_split &= !traits.skips_bad_rows;  // Both phases would have errors.
    if (traits.table) {
      const PlanOutput output{part.key() + " (table)"};
      nodes_.push_back({{"operators." + part.key() + ".table",
                         part.key(),
                         "file",
                         part["table"],
                         ScanNode{*traits.table},
                         {},
                         std::vector(traits.table->errors ? 2 : 1, output)}});
    }
    std::vector<std::string> suffixes = traits.outputs;
    if (traits.has_late_output) suffixes.emplace_back("late");
    if (traits.skips_bad_rows) {
      if (std::ranges::count(suffixes, "errors") > 0)
        part["on_error"].refuse("its bad rows go on the output 'errors'; rename the other one");
      suffixes.emplace_back("errors");
    }
    add("operators", part, kind, OperatorNode{logical, traits}, suffixes);
  }

  void add_sink(const Setting& part) {
    const SinkKind& kind = registry().sinks.of(part);
    add("sinks", part, kind, SinkNode{kind.read(part, plan_.live)}, {});
  }

  LogicalPlan& plan_;
  std::vector<UnwiredNode> nodes_;
};

}  // namespace

ValueType query_type() {
  using namespace value;
  const Key node{"node", some_texts(), "Where it runs"};
  const Key nodes{"node", some_texts(), "Where it runs; a list partitions its input"};
  const Key time{"time", event_time_type(), "Gives the rows their event times"};
  const Registry& kinds = registry();
  return document({
      {"name", text(), "For metrics and rendered files; by default the file's"},
      {"sources", section_of(filled_map_of(kinds.sources.type({node, time}))), "By name", required},
      {"operators", section_of(map_of(kinds.operators.type({nodes}))), "By name"},
      {"sinks", section_of(filled_map_of(kinds.sinks.type({node}))), "By name", required},
      {"runtime", runtime_type(), "Transports, waiting, threads and limits"},
  });
}

LogicalPlan read_query(const Document& query) {
  const Setting root(query);
  query_type().check(root);
  LogicalPlan plan;
  plan.name = root["name"] ? root["name"].text() : query.file().stem().string();
  plan.text = query.canonical_text();
  plan.node_names = read_node_names(root);
  plan.runtime = read_runtime(root["runtime"], plan.node_names);
  plan.nodes = wire(PartReader(plan).read(root));
  refuse_file_clashes(plan, query.file());
  refuse_endless_waits(plan);
  return place(std::move(plan));
}

}  // namespace swell
