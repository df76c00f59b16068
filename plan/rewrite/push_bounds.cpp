#include "plan/rewrite/push_bounds.hpp"

#include "expr/run/condition.hpp"

namespace swell {
namespace {

RangeTest test_for(const expr::ColumnBound& bound, size_t width) {
  return {bound.column, [bound, width](const Column& range) {
            const uint32_t row = bound.is_lower ? 1 : 0;
            std::vector<Column> columns(width);
            columns[bound.column] = range;
            try {
              return !range.has_value(row) ||
                     expr::Condition(bound.condition).test(columns, {nullptr, row, 1})[0] != 0;
            } catch (const RowError&) {
              return true;
            }
          }};
}

}  // namespace

// A row that is left unread would not move the watermark, nor be counted as late.
LogicalPlan push_bounds(LogicalPlan plan) {
  std::map<StreamRef, std::vector<const PlanNode*>> readers;
  for (const PlanNode& node : plan.nodes) {
    for (const StreamRef input : node.inputs) readers[input].push_back(&node);
  }
  for (const auto& [stream, own] : readers) {
    auto* scan = std::get_if<ScanNode>(&plan.nodes[stream.producer].op);
    const auto* reader = std::get_if<OperatorNode>(&own[0]->op);
    if (!scan || stream.port != 0 || scan->source.time || scan->source.has_changes ||
        own.size() > 1 || !reader || !reader->binding || !reader->binding->condition)
      continue;
    for (const expr::ColumnBound& bound : reader->binding->condition->bounds())
      scan->range_tests.push_back(test_for(bound, plan.output(stream).schema.width()));
  }
  return plan;
}

}  // namespace swell
