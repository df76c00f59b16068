#include "plan/place/factories.hpp"

#include "operators/bad_row_skipper.hpp"
#include "source/time/timed_source.hpp"

namespace swell {

Schema wanted_schema(const PlanNode& source) {
  Schema schema = std::get<ScanNode>(source.op).scanned;
  for (size_t i = 0; i < schema.fields.size(); ++i)
    schema.fields[i].pruned = source.outputs[0].schema.fields[i].pruned;
  return schema;
}

MakeSource source_factory(const PlanNode& node, bool late_rows_are_read,
                          std::optional<TimeWait> awaited, const TakeScanner& take,
                          SourceShare of_workers) {
  if (!node.is_bound) return {};
  const LateRows late{node.late_output().value_or(1) - 1, late_rows_are_read, node.name,
                      node.setting.label()};
  const Schema schema = wanted_schema(node);
  return [=, id = node.id, scan = std::get<ScanNode>(node.op)]() -> std::unique_ptr<Source> {
    std::unique_ptr<Scanner> scanner = take(id, of_workers);
    if (scan.source.can_prune) scanner->settle(schema);
    scanner->skip_by(scan.range_tests);
    if (!scan.time) return scanner;
    return make_timed_source(std::move(scanner), *scan.time, late, awaited);
  };
}

MakeOperator operator_factory(const LogicalPlan& plan, const PlanNode& node) {
  if (!node.is_bound) return {};
  const auto schemas = std::make_shared<PortSchemas>(PortSchemas{plan.input_schemas(node), {}});
  for (const PlanOutput& output : node.outputs) schemas->outputs.push_back(output.schema);
  return [binding = std::get<OperatorNode>(node.op).binding, schemas,
          errors = node.errors_output()] {
    std::unique_ptr<Operator> made = binding->make(*schemas);
    return errors ? skipping_bad_rows(std::move(made), schemas->inputs, *errors) : std::move(made);
  };
}

MakeOperator partitioner_factory(const PlanNode& node, Port first, size_t count,
                                 Partitions partitions) {
  if (!node.is_bound) return {};
  if (node.traits()->partitioning == Partitioning::any)
    return [partitions] { return make_round_robin(partitions.count); };
  partitions.passes_bad_rows =
      node.traits()->skips_bad_rows || node.traits()->changes != OperatorTraits::Changes::refused;
  const auto keys =
      std::span(std::get<OperatorNode>(node.op).binding->partition_keys).subspan(first, count);
  return [keys = std::vector(keys.begin(), keys.end()), partitions] {
    return make_hash_partitioner(keys, partitions);
  };
}

}  // namespace swell
