#include "query/sql/algebra/relation.hpp"

#include <algorithm>

#include "data/limits.hpp"
#include "data/match.hpp"

namespace swell::sql {

namespace {

// Most relations become no operator, so this is well above max_operators.
constexpr size_t max_relations = 100'000;

void add_defined(const Definitions& definitions, Columns& ids) {
  for (const Definition& definition : definitions) ids.insert(definition.id);
}

void add_read(const Definitions& definitions, Columns& ids) {
  for (const Definition& definition : definitions) add_ids(definition.value, ids);
}

void add_keys(const KeyColumns& keys, const OrderKeys& order, Columns& ids) {
  ids.insert(keys.begin(), keys.end());
  for (const OrderKey& key : order) ids.insert(key.column);
}

Columns columns_given(const Relation& relation) {
  Columns columns = defined_by(relation.step);
  if (const auto* aggregate = std::get_if<Aggregate>(&relation.step)) {
    add_keys(aggregate->keys, {}, columns);
  } else if (!std::holds_alternative<Union>(relation.step)) {
    const auto* join = std::get_if<Join>(&relation.step);
    for (const Relation* input : relation.inputs) {
      columns.insert(input->columns.begin(), input->columns.end());
      if (join && !gives_pairs(join->kind)) break;
    }
  }
  return columns;
}

// The share of its heaviest input that a step is guessed to give.
double share_kept(const Step& step) {
  if (const auto* aggregate = std::get_if<Aggregate>(&step))
    return aggregate->keys.empty() ? 0 : 0.1;
  if (const auto* top = std::get_if<Top>(&step)) return top->keys.empty() ? 0 : 0.1;
  return std::holds_alternative<Limit>(step) ? 0 : std::holds_alternative<Filter>(step) ? 0.5 : 1;
}

}  // namespace

Columns defined_by(const Step& step) {
  Columns ids;
  match(
      step,
      [&](const Scan& scan) {
        for (const auto& [id, name] : scan.fields) ids.insert(id);
      },
      [&](const Compute& compute) { add_defined(compute.definitions, ids); },
      [&](const Unnest& unnest) {
        add_defined(unnest.lists, ids);
        if (unnest.index) ids.insert(*unnest.index);
      },
      [&](const AssignWindows& windows) { ids = {windows.start, windows.end}; },
      [&](const Aggregate& aggregate) {
        ids = aggregate.starts;
        ids.insert(aggregate.ends.begin(), aggregate.ends.end());
        add_defined(aggregate.calls, ids);
      },
      [&](const Over& over) { add_defined(over.calls, ids); },
      [&](const Top& top) {
        if (top.rank) ids.insert(*top.rank);
      },
      [&](const Union& united) { add_keys(united.outputs, {}, ids); }, [](const auto&) {});
  return ids;
}

Columns read_by(const Step& step) {
  Columns ids;
  const auto add_all = [&](const Syntaxes& values) {
    for (const Syntax& value : values) add_ids(value, ids);
  };
  match(
      step, [](const Scan&) {}, [](const Limit&) {}, [](const Settle&) {},
      [&](const Filter& filter) { add_all(filter.conditions); },
      [&](const Compute& compute) { add_read(compute.definitions, ids); },
      [&](const Unnest& unnest) { add_read(unnest.lists, ids); },
      [&](const AssignWindows& windows) {
        add_ids(windows.time, ids);
        add_keys(windows.keys, {}, ids);
      },
      [&](const Retime& retime) { add_ids(retime.time, ids); },
      [&](const Aggregate& aggregate) {
        add_keys(aggregate.keys, {}, ids);
        add_read(aggregate.calls, ids);
      },
      [&](const Over& over) {
        add_keys(over.keys, over.order, ids);
        add_read(over.calls, ids);
      },
      [&](const Top& top) { add_keys(top.keys, top.order, ids); },
      [&](const Dedup& dedup) { add_keys(dedup.keys, {}, ids); },
      [&](const Sort& sort) { add_keys({}, sort.order, ids); },
      [&](const Join& join) {
        add_all(join.conditions);
        if (join.as_of) add_all({join.as_of->left, join.as_of->right.value_or(Syntax())});
      },
      [&](const Union& united) {
        for (const KeyColumns& source : united.sources) add_keys(source, {}, ids);
      },
      [&](const Write& write) {
        for (const Write::Output& output : write.outputs) add_ids(output.value, ids);
      });
  return ids;
}

ColumnId Algebra::new_column(std::string name) {
  names_.push_back(std::move(name));
  return names_.size() - 1;
}

Relation* Algebra::add(Step step, std::vector<Relation*> inputs, Place place) {
  if (relations_.size() == max_relations) {
    origin_.refuse(place.text, "the script is too large",
                   "the limit is " + std::to_string(max_relations) + " steps");
  }
  Relation& added = relations_.emplace_back(Relation{std::move(step), std::move(inputs), place});
  added.number = relations_.size() - 1;
  added.columns = columns_given(added);
  if (added.columns.size() > 4 * max_columns)
    origin_.refuse(place.text, "too many columns", "the limit is " + std::to_string(max_columns));
  for (const Relation* input : added.inputs) {
    added.weight = std::max(added.weight, input->weight * share_kept(added.step));
    added.live |= input->live && !added.as<Limit>();
  }
  if (const auto* limit = added.as<Limit>(); limit && limit->rows == INT64_MAX)
    added.live = added.inputs[0]->live;
  if (added.as<Write>()) writes_.push_back(&added);
  return &added;
}

Relation* Algebra::filter(Relation* input, Syntaxes conditions, Place place) {
  return conditions.empty() ? input : add(Filter{std::move(conditions)}, {input}, place);
}

Relation* Algebra::compute(Relation* input, Definitions definitions, Place place) {
  return definitions.empty() ? input : add(Compute{std::move(definitions)}, {input}, place);
}

Relation* Algebra::project(Relation* input, Definitions definitions, Columns columns, Place place) {
  Relation* projected = add(Compute{std::move(definitions)}, {input}, place);
  projected->columns = std::move(columns);
  return projected;
}

std::vector<Relation*> Algebra::in_flow_order() const {
  std::vector<Relation*> order;
  std::vector<bool> seen(relations_.size());
  std::vector<std::pair<Relation*, size_t>> path;  // Each with the next input to visit.
  for (Relation* write : writes_) {
    for (path.emplace_back(write, 0); !path.empty();) {
      auto& [relation, next] = path.back();
      if (next == relation->inputs.size()) {
        order.push_back(relation);
        path.pop_back();
      } else if (Relation* input = relation->inputs[next++]; !seen[input->number]) {
        seen[input->number] = true;
        path.emplace_back(input, 0);
      }
    }
  }
  return order;
}

Algebra::Readers::Readers(const Algebra& algebra) : counts_(algebra.relations_.size()) {
  for (const Relation* relation : algebra.in_flow_order()) {
    for (const Relation* input : relation->inputs) ++counts_[input->number];
  }
}

ColumnId Computed::id_for(const Syntax& value, const std::string& name) {
  if (const auto id = id_of(value)) return *id;
  for (const Definition& known : definitions_) {
    if (is_same(known.value, value)) return known.id;
  }
  definitions_.push_back(
      {algebra_.new_column(name.empty() ? std::string(value.text) : name), value});
  return definitions_.back().id;
}

}  // namespace swell::sql
