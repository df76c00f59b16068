#include "query/json/wiring.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "data/suggestion.hpp"

namespace swell {

namespace {

using StreamsByName = std::map<std::string, StreamRef>;

StreamsByName name_streams(const std::vector<UnwiredNode>& nodes) {
  StreamsByName streams;
  std::set<std::string> names;
  for (size_t index = 0; index < nodes.size(); ++index) {
    const PlanNode& node = nodes[index].node;
    if (node.sink() || (node.source() && node.source()->is_table)) continue;
    if (!names.insert(node.name).second) node.setting.refuse("a source has the same name");
    for (Port port = 0; port < node.outputs.size(); ++port)
      streams[node.outputs[port].name] = {index, port};
  }
  return streams;
}

StreamRef stream_named(const Setting& input, const StreamsByName& streams) {
  const std::string name = input.text();
  if (const auto found = streams.find(name); found != streams.end()) return found->second;
  const std::string missing = "there is no stream " + quote(name) + "; ";
  const bool has_owner = streams.contains(name.substr(0, name.rfind('.')));
  if (has_owner && name.ends_with(".errors"))
    input.refuse(missing + R"(only a text source or an operator with "on_error": "skip" has one)");
  if (has_owner && name.ends_with(".late"))
    input.refuse(missing + "only a source with `time`, and an operator that goes by time, has one");
  std::vector<std::string> names;
  for (const auto& [known, stream] : streams) names.push_back(known);
  input.refuse(missing + suggest(name, names));
}

// Going upstream through plan nodes that still wait for an input must come round to one of them
// again.
[[noreturn]] void refuse_cycle(const std::vector<UnwiredNode>& nodes,
                               const std::vector<size_t>& waiting) {
  auto index =
      static_cast<size_t>(std::ranges::find_if(waiting, std::identity()) - waiting.begin());
  for (std::set<size_t> seen; seen.insert(index).second;) {
    for (const StreamRef input : nodes[index].node.inputs) {
      if (waiting[input.producer] > 0) index = input.producer;
    }
  }
  nodes[index].node.setting.refuse(
      "its output comes back to its input, and a query may hold no cycle");
}

// As near to the query's own order as the streams allow.
std::vector<size_t> flow_order(const std::vector<UnwiredNode>& nodes) {
  std::vector<std::vector<size_t>> readers(nodes.size());
  std::vector<size_t> waiting;  // For each plan node, its inputs that are not in the order yet.
  std::set<size_t> ready;
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const StreamRef input : nodes[index].node.inputs) readers[input.producer].push_back(index);
    if (waiting.emplace_back(nodes[index].node.inputs.size()) == 0) ready.insert(index);
  }
  std::vector<size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const size_t reader : readers[order.back()]) {
      if (--waiting[reader] == 0) ready.insert(reader);
    }
  }
  if (order.size() < nodes.size()) refuse_cycle(nodes, waiting);
  return order;
}

}  // namespace

std::vector<PlanNode> wire(std::vector<UnwiredNode> nodes) {
  const StreamsByName streams = name_streams(nodes);
  for (size_t index = 0; index < nodes.size(); ++index) {
    auto& [node, inputs] = nodes[index];
    for (const Setting& input : inputs) node.inputs.push_back(stream_named(input, streams));
    if (node.traits() && node.traits()->table) node.inputs.push_back({index - 1});
  }
  std::vector<PlanNode> ordered;
  std::vector<size_t> moved_to(nodes.size());
  for (const size_t index : flow_order(nodes)) {
    moved_to[index] = ordered.size();
    for (StreamRef& input : ordered.emplace_back(std::move(nodes[index].node)).inputs)
      input.producer = moved_to[input.producer];
  }
  return ordered;
}

}  // namespace swell
