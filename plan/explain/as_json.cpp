#include <nlohmann/json.hpp>

#include "plan/explain/explain.hpp"

namespace swell {

namespace {

Json names_of(const LogicalPlan& plan, const std::vector<NodeId>& nodes) {
  Json names = Json::array();
  for (const NodeId node : nodes) names.push_back(plan.node_names[node]);
  return names;
}

Json stream_as_json(const DryRun& run, StreamRef stream) {
  const auto& [name, schema] = run.plan.logical.output(stream);
  Json json = {{"stream", name}, {"columns", Json::array()}, {"hidden", Json::array()}};
  for (const Field& field : schema.fields) {
    if (field.is_marker()) continue;
    json["columns"].push_back(
        {{"name", field.name}, {"type", name_of(field.type)}, {"pruned", field.pruned}});
  }
  for (const HiddenColumn column : schema.hidden) json["hidden"].push_back(name_of(column));
  if (const auto why = run.unknown.find(stream); why != run.unknown.end()) {
    json["columns"] = nullptr;
    json["unknown"] = why->second;
  } else if (schema.open) {
    json["open"] = true;
  }
  return json;
}

Json plan_node_as_json(const DryRun& run, size_t index) {
  const LogicalPlan& plan = run.plan.logical;
  const PlanNode& node = plan.nodes[index];
  Json json = {{"id", node.id},
               {"name", node.name},
               {"kind", node.source() ? "source"
                        : node.sink() ? "sink"
                                      : "operator"},
               {"type", node.type}};
  if (const auto* op = std::get_if<OperatorNode>(&node.op); op && op->phase != Phase::whole)
    json["phase"] = op->phase == Phase::partial ? "partial" : "final";
  if (!node.detail.empty()) json["detail"] = node.detail;
  if (!node.keeps.empty()) json["keeps"] = node.keeps;
  json["nodes"] = names_of(plan, node.placement);
  json["inputs"] = Json::array();
  json["outputs"] = Json::array();
  for (const StreamRef input : node.inputs)
    json["inputs"].push_back(
        {{"id", plan.nodes[input.producer].id}, {"stream", plan.output(input).name}});
  for (Port port = 0; port < node.outputs.size(); ++port)
    json["outputs"].push_back(stream_as_json(run, {index, port}));
  return json;
}

Json exchange_as_json(const LogicalPlan& plan, const Exchange& exchange) {
  constexpr std::array kinds{"hash", "round_robin", "gather", "broadcast"};
  const PlanNode& node = plan.nodes[exchange.plan_node];
  const StreamRef input = node.inputs[exchange.input];
  Json json = {{"from", plan.nodes[input.producer].id},
               {"to", node.id},
               {"stream", plan.output(input).name},
               {"partitioning", kinds.at(static_cast<size_t>(exchange.kind))},
               {"keys", Json::array()},
               {"among", exchange.workers > 0 ? "workers" : "nodes"},
               {"partitions", exchange.workers > 0 ? exchange.workers : exchange.to.size()},
               {"from_nodes", names_of(plan, exchange.from)},
               {"to_nodes", names_of(plan, exchange.to)}};
  if (exchange.kind != Exchange::Kind::hash) return json;
  for (const auto& key : std::get<OperatorNode>(node.op).binding->partition_keys[exchange.input])
    json["keys"].push_back(key.text());
  return json;
}

}  // namespace

std::string explain_as_json(const DryRun& run, std::span<const Address> addresses) {
  const LogicalPlan& plan = run.plan.logical;
  const Graph& graph = run.plan.graph;
  Json json = {{"version", 1}, {"query", plan.name}, {"live", plan.live}};
  for (const char* list : {"nodes", "plan", "exchanges", "links"}) json[list] = Json::array();
  for (NodeId node = 0; node < plan.node_names.size(); ++node) {
    json["nodes"].push_back(
        {{"name", plan.node_names[node]}, {"workers", run.catalog.workers()[node]}});
    if (!addresses.empty()) json["nodes"].back()["address"] = addresses[node].text();
  }
  for (size_t index = 0; index < plan.nodes.size(); ++index)
    json["plan"].push_back(plan_node_as_json(run, index));
  for (const Exchange& exchange : run.plan.exchanges)
    json["exchanges"].push_back(exchange_as_json(plan, exchange));
  for (const Link& link : graph.links()) {
    json["links"].push_back({{"from", graph.nodes[link.from]},
                             {"to", graph.nodes[link.to]},
                             {"stream", graph.streams[link.stream].name}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace swell
