#include "plan/rewrite/write_changes.hpp"

#include "data/suggestion.hpp"
#include "format/core/change_words.hpp"
#include "plan/operators/written_changes.hpp"

namespace swell {
namespace {

void refuse_changes(const LogicalPlan& plan, const PlanNode& node, StreamRef input) {
  if (node.sink() && !node.sink()->changes) {
    node.setting.refuse(
        fmt::format("its rows may be deleted later, and a sink of the type {} cannot take that; "
                    "write them to a file, a socket or stdout{}",
                    quote(node.type),
                    plan.is_script ? ", or group them by a window so that each is final" : ""));
  }
  if (node.traits() && node.traits()->changes == OperatorTraits::Changes::refused) {
    node.setting.refuse("its input " + quote(plan.output(input).name) +
                        " has changes, which this operator cannot take; write the query in SQL");
  }
}

SignLabels labels_for(const WrittenChanges& changes) {
  const bool upserts = !changes.primary_key.empty() && !changes.is_debezium;
  return {change_word::replaced, change_word::remove, "",
          upserts ? change_word::upsert : change_word::insert, change_word::update};
}

// The plan nodes that take the sink's place. Each but the first is to read the one before it.
std::vector<PlanNode> with_its_steps(PlanNode node, bool has_changes, const LogicalPlan& plan) {
  auto& [sink, are_merged, order] = std::get<SinkNode>(node.op);
  const WrittenChanges& changes = *sink.changes;
  std::vector<PlanNode> steps;
  const auto add = [&](const std::string& type, LogicalOperatorPtr logical) -> PlanNode& {
    const std::string name = fmt::format("{} ({})", node.name, type);
    const OperatorTraits traits = logical->traits();
    PlanNode& step = steps.emplace_back(PlanNode{node.id + "." + type,
                                                 name,
                                                 type,
                                                 node.setting,
                                                 OperatorNode{std::move(logical), traits},
                                                 node.inputs,
                                                 {{name}}});
    if (!node.placement.empty()) step.placement = {node.placement[0]};
    return step;
  };

  node.detail =
      has_changes ? "updating, and given as changes" : "append-only, and given as changes";
  if (!changes.primary_key.empty()) {
    PlanNode& upsert = add(
        "upsert", logical_upsert(changes.primary_key, changes.is_debezium, plan.runtime.state_ttl));
    upsert.detail = fmt::format("by {}", fmt::join(changes.primary_key, ", "));
    if (has_changes || changes.is_debezium)
      upsert.keeps =
          plan.runtime.state_ttl ? "the row of every key, with the TTL" : "the row of every key";
  } else if (has_changes && !are_merged) {
    add("net", logical_net_changes());
  }
  add("label", logical_change_labeller(labels_for(changes)));
  if (sink.make_view) sink.make = std::bind_front(sink.make_view, order);
  steps.push_back(std::move(node));
  return steps;
}

}  // namespace

LogicalPlan write_changes(LogicalPlan plan) {
  const std::set<StreamRef> changing = plan.changing_streams();
  for (size_t index = 0, count = plan.nodes.size(); index < count; ++index) {
    const PlanNode& node = plan.nodes[index];
    for (const StreamRef input : node.inputs) {
      if (changing.contains(input)) refuse_changes(plan, node, input);
    }
    if (!node.sink() || !node.sink()->changes) continue;
    const bool has_changes = changing.contains(node.inputs[0]);
    if (!has_changes && !node.sink()->changes->are_asked_for) continue;

    // Nothing reads a sink, so it can move to the end.
    std::vector<PlanNode> steps = with_its_steps(node, has_changes, plan);
    plan.nodes[index] = std::move(steps[0]);
    for (size_t i = 1; i < steps.size(); ++i) {
      steps[i].inputs = {{i == 1 ? index : plan.nodes.size() - 1}};
      plan.nodes.push_back(std::move(steps[i]));
    }
  }
  return plan;
}

}  // namespace swell
