#include "expr/bind/select_list.hpp"

#include "data/error.hpp"
#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "expr/bind/binder.hpp"

namespace swell::expr {

std::vector<Selected> parse_select(const std::vector<std::string>& select) {
  std::vector<Selected> items;
  for (const std::string& text : select) {
    const Origin origin("select[" + std::to_string(items.size()) + "]", text);
    items.push_back({origin, parse_select_item(origin)});
  }
  return items;
}

Field project(Projection& projection, const Syntax& syntax, const Origin& origin,
              const Scope& scope) {
  const bool is_column = syntax.kind == Syntax::Kind::column;
  if (const auto index = is_column ? scope.resolve(syntax, origin) : std::nullopt) {
    projection.pass(*index);
    return scope.schema().fields[*index];
  }
  EvaluatorPtr node = bind_value(syntax, origin, scope);
  const DataType type = node->type();
  projection.compute(std::move(node));
  return {is_column ? syntax.name : std::string(syntax.text), type};
}

std::optional<size_t> column_named(const std::string& name, const std::string& key,
                                   const Scope& scope) {
  const Origin origin(key, name);
  return scope.resolve({Syntax::Kind::column, origin.text(), name}, origin);
}

void SelectList::pass(size_t input_column, Field field, const std::string& key) {
  projection_.pass(input_column);
  name(std::move(field), key);
}

void SelectList::add(const Selected& selected, const Scope& scope) {
  const auto& [origin, item] = selected;
  const Field field = project(projection_, *item.expression, origin, scope);
  name(item.alias ? Field{*item.alias, field.type} : field, origin.key());
}

void SelectList::name(Field field, const std::string& key) {
  if (!names_.insert(field.name).second) {
    throw QueryError(key, "a second column named " + quote(field.name) +
                              ": give it another name with AS, or leave one out");
  }
  if (names_.size() > max_columns)
    throw QueryError(key, "too many columns: the limit is " + std::to_string(max_columns));
  fields_.push_back(std::move(field));
}

Schema SelectList::finish(size_t time_column, Timing timing, bool open) {
  if (timing != Timing::none) projection_.pass(time_column);
  return {fields_, open, timing};
}

void SelectList::run_up_to_fault(const Batch& batch, Output& output) {
  try {
    return run(batch, output);
  } catch (const RowError&) {
    if (batch.size() == 1) throw;
  }
  const uint32_t half = batch.size() / 2;
  run_up_to_fault(batch.slice(0, half), output);
  run_up_to_fault(batch.slice(half, batch.size() - half), output);
}

std::vector<Batch> projected(Projection& projection, const Batch& batch) {
  struct Collector final : Output {
    void emit(Port /*port*/, Batch result) override { batches.push_back(std::move(result)); }
    std::vector<Batch> batches;
  } collector;
  if (batch.size() > 0) projection.run(batch, collector);
  return std::move(collector.batches);
}

}  // namespace swell::expr
