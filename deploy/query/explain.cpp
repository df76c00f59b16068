#include "deploy/query/explain.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <sstream>
#include <variant>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "deploy/query/runtime.hpp"

namespace swell {
namespace {

// While they are unknown, the schema is an open one, on which all else can still be checked.
struct Columns {
  Schema schema;
  std::optional<std::string> unknown = {};  // Why.
  std::string findings = {};                // Of a source.
};

struct Findings {
  std::vector<Columns> streams;
  std::vector<std::vector<std::string>> helper_threads;  // For each node.
};

void bind_part(const Plan& plan, PartId id, bool remote, Findings& findings) {
  const Part& part = plan.graph.parts[id];
  const PartFacts& facts = plan.facts[id];
  std::vector<std::string>& helpers = findings.helper_threads[part.node];
  std::optional<std::string> unknown;
  std::vector<Schema> inputs;
  for (const StreamId input : part.inputs) {
    const Columns& columns = findings.streams[input];
    inputs.push_back(columns.schema);
    if (columns.unknown) unknown = columns.unknown;
  }

  std::vector<Schema> outputs;
  if (const auto* make_source = std::get_if<MakeSource>(&part.make)) {
    const auto source = (*make_source)();
    if (source->blocks()) helpers.emplace_back("read");
    if (facts.learns_columns) unknown = "they are inferred from live input";
    if (remote && facts.type == "file" && !std::filesystem::exists(facts.files.back())) {
      unknown = facts.files[0].string() + " is not on this machine";
    }
    findings.streams[part.outputs[0]] = {
        unknown ? Schema{{}, true, facts.timed ? Timing::rows : Timing::none} : source->open(),
        unknown};
    findings.streams[part.outputs[0]].findings = source->findings();
    for (Port port = 1; const Schema& side_output : source->side_outputs()) {
      findings.streams[part.outputs[port]] = {side_output,
                                              port == part.late_output ? unknown : std::nullopt};
      ++port;
    }
    return;
  }
  if (const auto* make_operator = std::get_if<MakeOperator>(&part.make)) {
    if (plan.options[part.node].schedule == Schedule::pipelined)
      helpers.push_back("process (" + part.name + ")");
    outputs = (*make_operator)()->bind(inputs);
  } else if (remote && facts.type == "file") {
    helpers.emplace_back("write");
  } else {
    const auto sink = std::get<MakeSink>(part.make)();
    if (sink->blocks()) helpers.emplace_back("write");
    if (!unknown) sink->bind(inputs[0]);
  }
  for (size_t i = 0; i < part.outputs.size(); ++i) {
    findings.streams[part.outputs[i]] = {outputs[i], unknown};
  }
}

Findings bind_all(const Plan& plan, const std::function<bool(NodeId)>& is_remote) {
  const Graph& graph = plan.graph;
  Findings findings;
  findings.streams.resize(graph.streams.size());
  findings.helper_threads.resize(graph.nodes.size());
  for (PartId id = 0; id < graph.parts.size(); ++id) {
    const Part& part = graph.parts[id];
    try {
      bind_part(plan, id, is_remote(part.node), findings);
    } catch (const std::exception&) {
      throw UsageError(Failure::from_current_exception(part.label).message);
    }
  }
  return findings;
}

std::string describe_node(const Plan& plan, NodeId node, const Cluster* cluster,
                          const Findings& findings) {
  const Graph& graph = plan.graph;
  const NodeOptions& options = plan.options[node];
  std::string text = "\nnode " + graph.nodes[node];
  if (cluster) text += " at " + cluster->nodes[node].address.text();
  text += options.stages == Stages::one_thread    ? "\n  threads: inline"
          : options.schedule == Schedule::chained ? "\n  threads: receive, process, prepare, send"
                                                  : "\n  threads: receive, prepare, send";
  if (options.schedule == Schedule::dynamic)
    text +=
        options.workers ? fmt::format(", worker ({})", *options.workers) : ", worker (one a core)";
  for (const std::string& helper : findings.helper_threads[node]) text += ", " + helper;
  text += fmt::format(", control\n  wait: {}", name_of(options.wait.mode));
  if (options.wait.mode == WaitMode::automatic) {
    text += fmt::format(" within {:g} ms", 1e3 * to_seconds(options.wait.latency_budget));
  }
  text += fmt::format(", queues: {}\n", options.adaptive
                                            ? "adaptive, with a manager thread if it has two cores"
                                            : name_of(options.lanes.mode));
  for (PartId id = 0; id < graph.parts.size(); ++id) {
    const Part& part = graph.parts[id];
    if (part.node != node) continue;
    constexpr std::array roles{"", ", partial",  ", final", ", dividing its input",
                               "", ", its table"};
    text += fmt::format("  {}: {}{}", part.name, plan.facts[id].type,
                        roles.at(static_cast<size_t>(plan.facts[id].role)));
    for (size_t i = 0; i < part.inputs.size(); ++i) {
      text += (i == 0 ? ", reads " : " and ") + graph.streams[part.inputs[i]].name;
    }
    if (options.schedule == Schedule::dynamic && options.workers != 1) {
      if (part.sharing.stateless) text += "; on all workers at once";
      if (part.sharing.split) text += "; split by key among the workers";
    }
    text += '\n';
  }
  return text;
}

std::string describe_columns(const Columns& columns) {
  if (columns.unknown) return "  columns unknown: " + *columns.unknown + "\n";
  const Schema& schema = columns.schema;
  std::string text = schema.open ? "  any columns: the input is empty\n" : "";
  for (const Field& field : schema.fields) {
    const std::string_view type = field.type == TypeId::null ? "any" : name_of(field.type);
    text += fmt::format("  {:<10} {}\n", type, field.name);
  }
  if (!columns.findings.empty()) text += "  as keys of the source:\n";
  std::istringstream lines(columns.findings);
  for (std::string line; std::getline(lines, line);) text += "    " + line + "\n";
  return text;
}

}  // namespace

std::string explain(const Plan& plan, const Cluster* cluster) {
  const Graph& graph = plan.graph;
  const Findings findings = bind_all(plan, [cluster](NodeId node) {
    return cluster && !cluster->nodes[node].address.is_loopback();
  });
  std::string text = fmt::format("query {}: {}\n", plan.name, plan.live ? "live" : "bounded");
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    text += describe_node(plan, node, cluster, findings);
  }
  const std::vector<Link> links = graph.links();
  if (!links.empty()) {
    const TransportOptions& options = plan.transport;
    text += fmt::format(
        "\nlinks: {}, {} credits of {} bytes each\n",
        options.name == "auto" ? "shm within a host and tcp between hosts" : options.name,
        options.link.buffers, options.link.frame_bytes);
  }
  for (const Link& link : links) {
    text += fmt::format("  {} -> {}: {}\n", graph.nodes[link.from], graph.nodes[link.to],
                        graph.streams[link.stream].name);
  }
  std::set<std::string> told;
  for (StreamId stream = 0; stream < graph.streams.size(); ++stream) {
    using enum PartFacts::Role;
    const auto& [name, producer] = graph.streams[stream];
    const PartFacts::Role role = plan.facts[producer].role;
    const bool is_late = name.ends_with(".late") && graph.parts[producer].late_output;
    if (is_late || role == divider || role == merger || role == first_half ||
        !told.insert(name).second)
      continue;
    const Columns& columns = findings.streams[stream];
    text +=
        fmt::format("\nstream {}{}\n{}", name, columns.schema.is_timed() ? ", with event time" : "",
                    describe_columns(columns));
  }
  return text;
}

void check_for_other_machines(const Plan& plan) {
  bind_all(plan, [](NodeId) { return true; });
}

}  // namespace swell
