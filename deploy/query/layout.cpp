#include "deploy/query/layout.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "deploy/query/ordering.hpp"
#include "deploy/query/time_ties.hpp"
#include "operators/spread.hpp"
#include "operators/time_merger.hpp"

namespace swell {
namespace {

using Role = PartFacts::Role;
using Shards = std::vector<StreamId>;

// A stream as the query sees it.
struct Flow {
  Shards shards;
  std::vector<NodeId> home;  // Of the part that gives it.
  GateId gate = 0;
  TimedSources sources = {};
};

// Of a copy of the operator, of which there are so many on different nodes.
Sharing sharing_of(const PartSpec& spec, size_t copies) {
  if (spec.takes_any_rows) return {.stateless = spec.inputs.size() == 1 && !spec.table};
  if (!spec.divide || spec.order_is_needed) return {};
  return {.split = [divide = spec.divide,
                    copies](size_t ways) { return make_splitter(divide, {ways, copies}); },
          .merge_first = spec.emits_in_time ? make_time_merger : make_merger,
          .merge_others = make_merger};
}

class GraphLayout {
 public:
  explicit GraphLayout(Plan& plan) : plan_(plan), graph_(plan.graph) {}

  void add(const PartSpec& spec) {
    std::vector<Flow> inputs;
    inputs.reserve(spec.inputs.size());
    for (const Setting& input : spec.inputs) inputs.push_back(flows_.at(input.text()));
    Flow own{{}, home_of(spec, inputs), gate_of(spec, inputs)};
    std::vector<TimedSources> sources;
    for (const Flow& input : inputs) {
      own.sources.insert(input.sources.begin(), input.sources.end());
      sources.push_back(input.sources);
    }
    if (spec.facts.timed) own.sources = {graph_.parts.size()};
    for (const std::string& name : spec.outputs) flows_[name] = own;
    Clocks clocks = spec.table ? Clocks() : ties_.tie(sources);
    // A union may feed nothing that holds rows, and then must not hold up a live source's writer.
    if (plan_.live && spec.takes_any_rows) clocks.may_pause = false;

    const bool halved = spec.first_half && (own.home.size() > 1 || inputs[0].shards.size() > 1);
    if (halved) add_first_halves(spec, inputs[0]);
    std::vector<std::vector<StreamId>> ports(own.home.size());  // For each copy.
    for (Port port = 0; port < inputs.size(); ++port) {
      for (size_t copy = 0; const Shards& shards : route(spec, port, inputs[port], own.home)) {
        ports[copy].push_back(merged(spec, shards, own.home[copy], inputs[port].gate));
        ++copy;
      }
    }

    for (size_t copy = 0; copy < own.home.size(); ++copy) {
      if (spec.table) ports[copy].push_back(add_table(spec, own.home[copy]));
      Part& part = add_part(spec, halved ? Role::second_half : Role::itself,
                            {.make = halved ? spec.second_half : spec.make,
                             .node = own.home[copy],
                             .inputs = ports[copy],
                             .gate = own.gate,
                             .clocks = clocks},
                            spec.outputs);
      part.is_read = spec.is_read;
      part.sharing = sharing_of(spec, own.home.size());
      if (spec.has_late_output) part.late_output = spec.outputs.size() - 1;
      for (Port port = 0; port < (halved ? 1 : spec.outputs.size()); ++port)
        flows_[spec.outputs[port]].shards.push_back(part.outputs[port]);
    }
  }

 private:
  NodeId node_of(StreamId stream) const {
    return graph_.parts[graph_.streams[stream].producer].node;
  }

  std::vector<NodeId> home_of(const PartSpec& spec, const std::vector<Flow>& inputs) const {
    std::vector<NodeId> home;
    for (const std::string& name : nodes_named_by(spec.setting))
      home.push_back(
          static_cast<NodeId>(std::ranges::find(graph_.nodes, name) - graph_.nodes.begin()));
    if (home.size() > 1 && !spec.divide) {
      spec.setting["node"].refuse(
          inputs.empty() || spec.facts.is_sink
              ? "a source or sink runs on one node; name only one"
              : "it must see every row, since it has no group_by, or equality between the sides, "
                "to divide them by; name only one node");
    }
    if (home.empty()) home = inputs.empty() ? std::vector<NodeId>{0} : inputs[0].home;
    if (!spec.divide) home.resize(1);
    return home;
  }

  GateId gate_of(const PartSpec& spec, const std::vector<Flow>& inputs) {
    if (spec.facts.learns_columns) {
      gatekeepers_.push_back(&spec);
      return static_cast<GateId>(gatekeepers_.size());
    }
    for (const Flow& input : inputs) {
      if (input.gate == 0 || inputs.size() == 1) continue;
      gatekeepers_[input.gate - 1]->setting.refuse(
          fmt::format("this live source feeds {}, which has several inputs, so it must list all "
                      R"(its `columns` and say "infer": false)",
                      quote(spec.setting.key())));
    }
    return inputs.empty() ? 0 : inputs[0].gate;
  }

  // The result lasts until the next call.
  Part& add_part(const PartSpec& spec, Role role, Part part,
                 const std::vector<std::string>& outputs) {
    part.name = spec.setting.key();
    part.label = spec.setting.label();
    for (const std::string& name : outputs) {
      part.outputs.push_back(static_cast<StreamId>(graph_.streams.size()));
      graph_.streams.push_back({name, static_cast<PartId>(graph_.parts.size())});
    }
    // A sink's merger has none of its files, nor its measurement.
    plan_.facts.push_back(role == Role::merger ? PartFacts{"merge"} : spec.facts);
    plan_.facts.back().role = role;
    return graph_.parts.emplace_back(std::move(part));
  }

  void add_first_halves(const PartSpec& spec, Flow& input) {
    for (StreamId& shard : input.shards) {
      Part& part = add_part(
          spec, Role::first_half,
          {.make = spec.first_half, .node = node_of(shard), .inputs = {shard}, .gate = input.gate},
          {spec.setting.key() + " (partial)", spec.outputs.back()});
      part.late_output = 1;
      shard = part.outputs[0];
      flows_[spec.outputs.back()].shards.push_back(part.outputs[1]);
    }
  }

  // The shards that each copy is to read.
  std::vector<Shards> route(const PartSpec& spec, Port port, const Flow& input,
                            const std::vector<NodeId>& home) {
    if (home.size() == 1) return {input.shards};
    const bool in_place = spec.takes_any_rows &&
                          std::ranges::equal(input.shards, home, {},
                                             [this](StreamId shard) { return node_of(shard); });
    std::vector<Shards> routes(home.size());
    for (size_t i = 0; i < input.shards.size(); ++i) {
      const StreamId shard = input.shards[i];
      if (in_place) {
        routes[i] = {shard};
        continue;
      }
      const MakeOperator make = [divide = spec.divide, port, ways = home.size()] {
        return divide(port, {ways});
      };
      const std::string name =
          fmt::format("{} (for {}{})", graph_.streams[shard].name, spec.setting.key(),
                      spec.inputs.size() > 1 ? fmt::format(", input {}", port + 1) : "");
      const Part& divider = add_part(spec, Role::divider,
                                     {.make = make,
                                      .node = node_of(shard),
                                      .inputs = {shard},
                                      .gate = input.gate,
                                      .sharing = {.stateless = !spec.takes_any_rows}},
                                     std::vector(home.size(), name));
      for (size_t copy = 0; copy < home.size(); ++copy)
        routes[copy].push_back(divider.outputs[copy]);
    }
    return routes;
  }

  StreamId merged(const PartSpec& spec, const Shards& shards, NodeId node, GateId gate) {
    if (shards.size() == 1) return shards[0];
    const Part merger{.make = MakeOperator(make_merger),
                      .node = node,
                      .inputs = shards,
                      .gate = gate,
                      .clocks = {std::vector<Port>(shards.size())}};
    return add_part(spec, Role::merger, merger, {graph_.streams[shards[0]].name + " (merged)"})
        .outputs[0];
  }

  StreamId add_table(const PartSpec& spec, NodeId node) {
    Part& part = add_part(*spec.table, Role::table, {.make = spec.table->make, .node = node},
                          std::vector(spec.table->outputs.size(), spec.setting.key() + " (table)"));
    part.name = spec.setting.key();
    return part.outputs[0];
  }

  Plan& plan_;
  Graph& graph_;
  std::map<std::string, Flow> flows_;
  std::vector<const PartSpec*> gatekeepers_;  // Of the gates from 1.
  TimeTies ties_;
};

}  // namespace

std::vector<std::string> nodes_named_by(const Setting& part) {
  const Setting node = part["node"];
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

void lay_out(std::vector<PartSpec>& specs, Plan& plan) {
  const std::vector<PartSpec*> order = in_flow_order(specs);
  find_needs_for_order(order);
  GraphLayout layout(plan);
  for (const PartSpec* spec : order) layout.add(*spec);
}

}  // namespace swell
