#include "query/sql/script/completion.hpp"

#include "format/json/nesting.hpp"
#include "plan/place/placement.hpp"
#include "plan/rewrite/write_changes.hpp"
#include "query/sql/lower/lowering.hpp"
#include "query/sql/resolve/resolver.hpp"
#include "query/sql/rewrite/rewrite.hpp"

namespace swell::sql {

namespace {

// A source that is not a file may give any number of rows.
constexpr double unknown_bytes = 1e18;

Surroundings surroundings_of(const ScriptParts& parts, const LogicalPlan& outline,
                             const Catalog& catalog) {
  Surroundings surroundings{{}, {}, parts.nodes};
  for (const auto& [table, index] : parts.sinks)
    surroundings.sinks[table] = {outline.nodes[index].sink(), index};
  for (const auto& [table, index] : parts.sources) {
    const PlanNode& node = outline.nodes[index];
    const auto told = catalog.schema_of(node);
    const double bytes = !table                ? 0
                         : node.source()->path ? static_cast<double>(catalog.bytes_of(node))
                                               : unknown_bytes;
    surroundings.sources.emplace(
        table, Surroundings::Input{&node, index, told ? told->schema : Schema{{}, true}, bytes});
  }
  return surroundings;
}

void warn_of_idle_ttl(LogicalPlan& plan, const Setting& root) {
  const auto expires_keys = [](const PlanNode& node) {
    return node.traits() && node.traits()->expires_keys;
  };
  if (!plan.runtime.state_ttl || std::ranges::any_of(plan.nodes, expires_keys)) return;
  plan.warnings.push_back(
      root["runtime"]["state_ttl"].label() +
      ": it has no effect, since no step of this query is an updating one with keys");
}

// An empty input has any column, and a live one may have yet to show it.
void add_column(const NeedsColumn& needed, Surroundings& surroundings, Catalog& catalog) {
  for (auto& [table, input] : surroundings.sources) {
    if (input.index != needed.source) continue;
    Schema& schema = input.schema;
    if (schema.fields.size() >= max_columns || schema.find(needed.name)) throw QueryError(needed);
    schema.fields.push_back(schema.open ? Field{needed.name}
                                        : nested_by_dots({{needed.name, TypeId::json}})[0]);
    if (!schema.open) schema.fields.back().tentative = Tentative::no_value;
    catalog.add(*input.node, schema);
  }
}

}  // namespace

LogicalPlan complete(const ScriptParts& parts, const LogicalPlan& outline, Catalog& catalog) try {
  for (Surroundings surroundings = surroundings_of(parts, outline, catalog);;) {
    Algebra algebra(parts.script->origin);
    try {
      resolve(*parts.script, surroundings, algebra);
    } catch (const NeedsColumn& needed) {
      add_column(needed, surroundings, catalog);
      continue;
    }
    rewrite(algebra, outline.runtime.checkpoint.has_value());
    LogicalPlan plan = write_changes(lower(algebra, outline, parts.root));
    warn_of_idle_ttl(plan, parts.root);
    return place(std::move(plan));
  }
} catch (const UsageError& error) {
  throw Failed({Failure::Kind::query, error.what()});
} catch (const QueryError& error) {
  throw Failed({Failure::Kind::query, error.at(parts.root.label())});
}

}  // namespace swell::sql
