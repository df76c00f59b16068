#include "deploy/query/plan.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "deploy/query/column_use.hpp"
#include "deploy/query/files.hpp"
#include "deploy/query/layout.hpp"
#include "deploy/query/runtime.hpp"

namespace swell {
namespace {

// In the order in which the query first names them.
std::vector<std::string> read_nodes(const Setting& query) {
  std::vector<std::string> nodes;
  for (const Setting& section : query.members()) {
    if (section.key() != "sources" && section.key() != "operators" && section.key() != "sinks") {
      continue;
    }
    const std::vector<Setting> parts = section.members();
    if (parts.size() > max_operators) {
      section.refuse(fmt::format("found {}, past the limit of {}", parts.size(), max_operators));
    }
    for (const Setting& part : parts) {
      check_name(section, part.key());
      for (const std::string& node : nodes_named_by(part)) {
        if (std::ranges::find(nodes, node) == nodes.end()) nodes.push_back(node);
      }
      if (nodes.size() > max_nodes)
        part.refuse(fmt::format("past the limit of {} nodes", max_nodes));
    }
  }
  if (nodes.empty()) nodes.emplace_back("local");
  return nodes;
}

size_t node_of_source(const Setting& source, const Graph& graph) {
  const std::vector<std::string> names = nodes_named_by(source);
  return names.empty()
             ? 0
             : static_cast<size_t>(std::ranges::find(graph.nodes, names[0]) - graph.nodes.begin());
}

std::vector<Setting> required_members(const Setting& section) {
  std::vector<Setting> members = section.members();
  if (members.empty()) section.refuse("found none, expected at least one");
  return members;
}

std::vector<PartSpec> read_parts(const Setting& query, Plan& plan) {
  std::vector<PartSpec> specs;
  bool stdin_taken = false;
  for (const Setting& source : required_members(query["sources"])) {
    specs.push_back(read_source(source, plan.options[node_of_source(source, plan.graph)]));
    plan.live |= specs.back().facts.live;
    if (specs.back().facts.type == "stdin" && std::exchange(stdin_taken, true)) {
      source.refuse("only one source may read stdin; any number of parts may read that source");
    }
  }
  for (const Setting& op : query["operators"].members()) specs.push_back(read_operator(op));
  const std::vector<Setting> sinks = required_members(query["sinks"]);
  const auto to_stdout = [](const Setting& sink) {
    return sink["type"].is_text() && sink["type"].text() == "stdout";
  };
  const SinkContext context{plan.live, std::ranges::count_if(sinks, to_stdout) > 1};
  for (const Setting& sink : sinks) specs.push_back(read_sink(sink, context));
  return specs;
}

// No sink may write over the query, one of its inputs or another sink's output.
void check_files(const Document& query, const std::vector<PartSpec>& specs) {
  std::vector<std::pair<std::filesystem::path, const PartSpec*>> used{{query.file(), nullptr}};
  for (const PartSpec& spec : specs) {
    for (const std::filesystem::path& file : (spec.table ? *spec.table : spec).facts.files) {
      for (size_t i = 0; i < used.size() && spec.facts.is_sink; ++i) {
        const auto& [other, user] = used[i];
        const bool both_stdout =
            user && user->facts.type == "stdout" && spec.facts.type == "stdout";
        if (both_stdout || !is_same_file(file, other)) continue;
        spec.setting.refuse(fmt::format(
            "it would write over {}, which is {}", file.string(),
            !user ? "the query"
                  : fmt::format("the {} of {}", user->facts.is_sink ? "output" : "input",
                                quote(user->setting.key()))));
      }
      used.emplace_back(file, &spec);
    }
  }
}

}  // namespace

bool Plan::has_part(const std::string& type, bool is_sink) const {
  return std::ranges::any_of(
      facts, [&](const PartFacts& part) { return part.type == type && part.is_sink == is_sink; });
}

bool Plan::uses(const std::filesystem::path& file, NodeId node) const {
  for (PartId id = 0; id < facts.size(); ++id) {
    if (graph.parts[id].node == node && std::ranges::count(facts[id].files, file) > 0) return true;
  }
  return false;
}

Plan plan_query(const Document& query) {
  const Setting root(query);
  check_root(root, {"name", "sources", "operators", "sinks", "runtime"});
  Plan plan;
  plan.name = root["name"] ? root["name"].text() : query.file().stem().string();
  plan.text = query.canonical_text();
  plan.graph.nodes = read_nodes(root);
  plan.options = read_runtime(root["runtime"], plan.graph.nodes);
  plan.transport = read_transport(root["runtime"]);
  plan.metrics = read_metrics(root["runtime"], plan.graph.nodes);
  std::vector<PartSpec> specs = read_parts(root, plan);
  check_files(query, specs);
  find_column_use(specs);
  plan.graph.live = plan.live;
  lay_out(specs, plan);
  return plan;
}

WaitOptions wait_on(const Transport& transport, const Plan& plan, NodeId node) {
  WaitOptions wait = plan.options[node].wait;
  if (transport.can_block()) return wait;
  if (wait.mode == WaitMode::interrupt) {
    throw UsageError(
        fmt::format("the {} provider {} cannot block; set runtime.wait to auto, poll or wave",
                    plan.transport.name, quote(plan.transport.provider)));
  }
  if (wait.mode == WaitMode::automatic) {
    // Half is for waves. No row crosses more links than there are, and it may meet a nap at each
    // end of each.
    wait.latency_budget /= 2;
    wait.longest_nap =
        wait.latency_budget / std::max<int64_t>(2 * std::ssize(plan.graph.links()), 1);
  }
  return wait;
}

}  // namespace swell
