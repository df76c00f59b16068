#include <sstream>

#include <fmt/format.h>

#include "plan/explain/explain.hpp"
#include "plan/place/exchanges.hpp"

namespace swell {

namespace {

std::string describe_threads(const Graph& graph, NodeId node, const NodeOptions& options) {
  std::string text = options.stages == Stages::one_thread    ? "inline"
                     : options.schedule == Schedule::chained ? "receive, process, prepare, send"
                                                             : "receive, prepare, send";
  if (options.schedule == Schedule::dynamic)
    text +=
        options.workers ? fmt::format(", worker ({})", *options.workers) : ", worker (one a core)";
  for (const Part& part : graph.parts) {
    if (part.node != node) continue;
    if (part.blocks) text += part.inputs.empty() ? ", read" : ", write";
    if (options.schedule == Schedule::pipelined && std::holds_alternative<MakeOperator>(part.make))
      text += ", process (" + part.name + ")";
  }
  return "  threads: " + text + ", control" +
         (options.fits_stages_to_cores ? "; with under 4 cores, the stages share threads\n" : "\n");
}

std::string describe_waiting(const NodeOptions& options) {
  std::string text = fmt::format("  wait: {}", name_of(options.wait.mode));
  if (options.wait.mode == WaitMode::automatic)
    text += fmt::format(" within {:g} ms", 1e3 * to_seconds(options.wait.latency_budget));
  return text +
         fmt::format(", queues: {}\n", options.adaptive
                                           ? "adaptive, so they may spin if the node has two cores"
                                           : name_of(options.lanes.mode));
}

std::string describe_job(const PlanNode& node, PartOrigin::Role role) {
  if (role == PartOrigin::Role::merger) return "merge";
  if (role == PartOrigin::Role::partitioner) return node.type + ", partitioning its input";
  if (node.source() && node.source()->is_table) return node.type + ", its table";
  const auto* op = std::get_if<OperatorNode>(&node.op);
  if (!op || op->phase == Phase::whole) return node.type;
  return node.type + (op->phase == Phase::partial ? ", partial" : ", final");
}

std::string describe_parts(const PhysicalPlan& plan, NodeId node, const std::vector<bool>& by_key) {
  const NodeOptions& options = plan.logical.runtime.options[node];
  const bool has_workers = options.schedule == Schedule::dynamic && options.workers != 1;
  std::string text;
  for (PartId id = 0; id < plan.graph.parts.size(); ++id) {
    const Part& part = plan.graph.parts[id];
    if (part.node != node) continue;
    const auto [index, role] = plan.origins[id];
    text += fmt::format("  {}: {}", part.name, describe_job(plan.plan_node_of(id), role));
    for (size_t i = 0; i < part.inputs.size(); ++i)
      text += (i == 0 ? ", reads " : " and ") + plan.graph.streams[part.inputs[i]].name;
    if (has_workers && part.stateless) text += "; on all workers at once";
    if (has_workers && role == PartOrigin::Role::copy && by_key[index])
      text += "; split by key among the workers";
    text += '\n';
  }
  return text;
}

std::string describe_links(const Graph& graph, const TransportOptions& options) {
  std::string text;
  for (const Link& link : graph.links()) {
    text += fmt::format("  {} -> {}: {}\n", graph.nodes[link.from], graph.nodes[link.to],
                        graph.streams[link.stream].name);
  }
  if (text.empty()) return text;
  return fmt::format(
      "\nlinks: {}, {} credits of {} bytes each\n{}",
      options.name == "auto" ? "shm within a host and tcp between hosts" : options.name,
      options.link.buffers, options.link.frame_bytes, text);
}

std::string describe_fields(const Schema& schema, const std::string& findings) {
  std::string text = schema.open ? "  any columns: the input is empty\n" : "";
  for (const Field& field : schema.fields) {
    if (field.is_marker()) continue;
    const std::string type = field.type == TypeId::null ? "any" : name_of(field.type);
    text += fmt::format("  {:<10} {}\n", type, field.name);
  }
  if (!findings.empty()) text += "  as keys of the source:\n";
  std::istringstream lines(findings);
  for (std::string line; std::getline(lines, line);) text += "    " + line + "\n";
  return text;
}

// Describes the streams that a query can name, and the tables, but no stream of late rows.
std::string describe_streams(const DryRun& run, size_t index) {
  const PlanNode& node = run.plan.logical.nodes[index];
  const auto* op = std::get_if<OperatorNode>(&node.op);
  if (op && op->phase == Phase::partial) return "";
  const bool is_table = node.source() && node.source()->is_table;
  std::string text;
  for (Port port = 0; port < (is_table ? 1 : node.outputs.size()); ++port) {
    if (port == node.late_output()) continue;
    const auto& [name, schema] = node.outputs[port];
    text += fmt::format("\nstream {}{}{}\n", name, schema.has_changes() ? ", of changes" : "",
                        schema.is_timed() ? ", with event time" : "");
    if (const auto why = run.unknown.find({index, port}); why != run.unknown.end()) {
      text += "  columns unknown: " + why->second + "\n";
    } else {
      text += describe_fields(schema, node.source() && port == 0 ? run.findings.at(node.id) : "");
    }
  }
  return text;
}

}  // namespace

std::string explain_steps(const LogicalPlan& plan) {
  std::string text;
  for (const PlanNode& node : plan.nodes) {
    const auto* op = std::get_if<OperatorNode>(&node.op);
    const bool is_partial = op && op->phase == Phase::partial;
    std::vector<std::string> inputs;
    inputs.reserve(node.inputs.size());
    for (const StreamRef input : node.inputs) inputs.push_back(plan.output(input).name);
    text += fmt::format("  {} = {}({})", op ? node.outputs[0].name : node.name, node.type,
                        fmt::join(inputs, ", "));
    for (size_t i = 0; plan.node_names.size() > 1 && i < node.placement.size(); ++i)
      text += (i == 0 ? " on " : ", ") + plan.node_names[node.placement[i]];
    if (!node.detail.empty() && !is_partial) text += ": " + node.detail;
    text += node.keeps.empty() || is_partial ? "\n" : "\n      keeps " + node.keeps + "\n";
  }
  return text;
}

std::string explain_as_text(const DryRun& run, std::span<const Address> addresses) {
  const LogicalPlan& logical = run.plan.logical;
  // The copies for workers would drown the rest, so a line only says that there are some.
  const PhysicalPlan plan = add_exchanges(logical, Catalog(logical).workers(), {});
  const std::vector<bool> by_key = partitioned_among_workers(logical);

  std::string text = fmt::format("query {}: {}\n", logical.name, logical.live ? "live" : "bounded");
  if (logical.is_script) text += "\nsteps\n" + explain_steps(logical);
  for (NodeId node = 0; node < logical.node_names.size(); ++node) {
    const NodeOptions& options = logical.runtime.options[node];
    text += fmt::format("\nnode {}{}\n", logical.node_names[node],
                        addresses.empty() ? "" : " at " + addresses[node].text());
    text += describe_threads(plan.graph, node, options) + describe_waiting(options) +
            describe_parts(plan, node, by_key);
  }
  text += describe_links(plan.graph, logical.runtime.transport);
  std::set<size_t> results;
  for (const PlanNode& node : logical.nodes) {
    if (node.sink()) results.insert(node.inputs[0].producer);
  }
  // A script cannot name the streams between its tables and its results.
  for (size_t index = 0; index < logical.nodes.size(); ++index) {
    if (!logical.is_script || logical.nodes[index].source() || results.contains(index))
      text += describe_streams(run, index);
  }
  return text;
}

}  // namespace swell
