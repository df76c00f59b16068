#include <algorithm>
#include <ranges>

#include "data/match.hpp"
#include "query/sql/rewrite/rewrite.hpp"

namespace swell::sql {

namespace {

void prune_union(Union& united, const Columns& needed) {
  Union kept{{}, std::vector<KeyColumns>(united.sources.size())};
  for (size_t i = 0; i < united.outputs.size(); ++i) {
    if (!needed.contains(united.outputs[i])) continue;
    kept.outputs.push_back(united.outputs[i]);
    for (size_t input = 0; input < united.sources.size(); ++input)
      kept.sources[input].push_back(united.sources[input][i]);
  }
  united = std::move(kept);
}

void drop_unread(Relation& relation, const Columns& needed, Algebra& algebra) {
  const auto keep_needed = [&](Definitions& definitions) {
    std::erase_if(definitions, [&](const Definition& each) { return !needed.contains(each.id); });
  };
  bool is_idle = false;
  match(
      relation.step, [&](Compute& compute) { keep_needed(compute.definitions); },
      [&](Union& united) { prune_union(united, needed); },
      [&](Top& top) {
        if (top.rank && !needed.contains(*top.rank)) top.rank.reset();
      },
      [&](Over& over) {
        keep_needed(over.calls);
        is_idle = over.calls.empty();
      },
      [&](AssignWindows& step) {
        is_idle = step.window.size == step.window.every && !needed.contains(step.start) &&
                  !needed.contains(step.end);
      },
      [&](Aggregate& aggregate) {
        keep_needed(aggregate.calls);
        if (aggregate.calls.empty() && aggregate.keys.empty() && !aggregate.window.goes_by_time())
          aggregate.calls.push_back(
              {algebra.new_column("count"), call("count", relation.place.text, {})});
      },
      [](auto&) {});
  if (is_idle) relation.make_idle();
}

}  // namespace

void prune(Algebra& algebra) {
  const std::vector<Relation*> relations = algebra.in_flow_order();
  std::unordered_map<const Relation*, Columns> needed;
  for (Relation* relation : std::views::reverse(relations)) {
    relation->columns = std::move(needed[relation]);
    drop_unread(*relation, relation->columns, algebra);
    Columns wanted = read_by(relation->step);
    const Columns defined = defined_by(relation->step);
    std::ranges::set_difference(relation->columns, defined, std::inserter(wanted, wanted.end()));
    const Union* united = relation->as<Union>();
    for (size_t port = 0; const Relation* input : relation->inputs) {
      Columns& of_input = needed[input];
      if (united) {
        of_input.insert(united->sources[port].begin(), united->sources[port].end());
        ++port;
      } else {
        std::ranges::set_intersection(wanted, input->columns,
                                      std::inserter(of_input, of_input.end()));
      }
    }
  }
}

}  // namespace swell::sql
