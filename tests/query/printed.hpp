// Plans a JSON query over sources of given schemas, and prints a plan as a line for each plan node:
//
//   ID@NODES <- INPUTS: FIELD:TYPE [PRUNED]... +HIDDEN...
#pragma once

#include <map>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "plan/bind/binder.hpp"
#include "plan/settings/strict_json.hpp"
#include "query/read/query.hpp"

namespace swell {

using Lines = std::vector<std::string>;

inline LogicalPlan placed(const std::string& query) {
  return read_query(Document::of("query.json", parse_strict_json(query)));
}

// Every source has the usual columns, but for any in `others`, and any that learns its own.
inline Catalog catalog_of(const LogicalPlan& plan, const std::map<StableId, Schema>& others = {}) {
  Catalog catalog(plan);
  for (const PlanNode& node : plan.nodes) {
    const Schema usual{{{"t", TypeId::timestamp}, {"k", TypeId::string}, {"n", TypeId::int64}}};
    if (node.source() && !node.source()->learns_columns)
      catalog.add(node, others.contains(node.id) ? others.at(node.id) : usual);
  }
  return catalog;
}

inline LogicalPlan bound(const std::string& query, const std::map<StableId, Schema>& others = {}) {
  const LogicalPlan plan = placed(query);
  return bind_plan(plan, catalog_of(plan, others));
}

inline std::string printed(const Schema& schema) {
  Lines words;
  for (const Field& field : schema.fields)
    words.push_back(field.pruned ? "[" + field.name + "]"
                                 : fmt::format("{}:{}", field.name, name_of(field.type)));
  for (const HiddenColumn column : schema.hidden)
    words.push_back(fmt::format("+{}", name_of(column)));
  return fmt::format("{}", fmt::join(words, " "));
}

inline Lines printed(const LogicalPlan& plan) {
  Lines lines;
  for (const PlanNode& node : plan.nodes) {
    Lines nodes;
    Lines inputs;
    for (const NodeId id : node.placement) nodes.push_back(plan.node_names[id]);
    for (const StreamRef input : node.inputs) inputs.push_back(plan.output(input).name);
    std::string& line = lines.emplace_back(fmt::format("{}@{}", node.id, fmt::join(nodes, ",")));
    if (!inputs.empty()) line += fmt::format(" <- {}", fmt::join(inputs, ", "));
    if (!node.outputs.empty())
      line += ": " + (node.is_bound ? printed(node.outputs[0].schema) : "unbound");
  }
  return lines;
}

}  // namespace swell
