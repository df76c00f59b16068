// The statements that give rows to sinks.
#include <algorithm>

#include "data/suggestion.hpp"
#include "query/sql/resolve/resolver.hpp"

namespace swell::sql {

void resolve(const Script& script, const Surroundings& surroundings, Algebra& algebra) {
  Resolver(script, surroundings, algebra).statements();
}

void Resolver::statements() {
  for (const View& view : script_.views) {
    if (view.reads && script_.reads.views.contains(&view)) define(view, nullptr);
  }
  // By sink, in the order of the script.
  std::map<size_t, std::vector<const Insert*>> inserts;
  for (const Insert& insert : script_.inserts)
    inserts[surroundings_.sinks.at(insert.table).index].push_back(&insert);
  for (const auto& [sink, all] : inserts) {
    const Insert& first = *all[0];
    home_ = algebra_.new_home({first.table ? first.table->name.name : "result"});
    std::vector<Rows> inputs;
    for (const Insert* insert : all) inputs.push_back(rows_to_insert(*insert));
    const Rows rows = inputs.size() == 1 ? inputs[0] : unite(inputs, true, all[1]->text);
    for (const Name& key : first.table ? first.table->primary_key : std::vector<Name>()) {
      if (rows.open.empty() && !find_column(rows.columns, "", key, origin_))
        origin_.refuse(key.text, "the table has no column " + quote(key.name),
                       "give it one, with AS");
    }
    const LogicalSink& written = *surroundings_.sinks.at(first.table).sink;
    Write write{sink, {}, written.changes && written.changes->are_asked_for};
    if (written.make_view) write.order.emplace();
    for (const Visible& column : rows.columns) write.outputs.push_back({column.name, column.value});
    algebra_.add(std::move(write), {rows.relation}, at(first.text));
  }
}

// With the names and the types of the table's columns, if it lists any.
Rows Resolver::rows_to_insert(const Insert& insert) {
  Rows rows = query(*insert.query, nullptr).rows;
  if (!insert.table) return rows;
  const Table& table = *insert.table;
  std::vector<Name> names = insert.columns;
  std::vector<Visible> listed;
  for (const Table::Column& column : table.columns) {
    if (column.computed || table.watermark) {
      origin_.refuse(column.computed ? column.name.text : table.watermark->column.text,
                     "a table that is written has no computed column or watermark",
                     "compute the value in the INSERT");
    }
    listed.push_back({"", column.name.name, {}});
    if (insert.columns.empty() && !insert.by_name) names.push_back(column.name);
  }
  if (!names.empty() && names.size() != rows.columns.size() &&
      (rows.open.empty() || names.size() < rows.columns.size())) {
    origin_.refuse(insert.text, "the query has " + std::to_string(rows.columns.size()) + " columns",
                   "expected " + std::to_string(names.size()));
  }
  rename(rows, names);
  if (listed.empty()) return rows;

  for (size_t i = 0; i < rows.columns.size(); ++i) {
    const Name name{rows.columns[i].name, i < names.size() ? names[i].text : insert.text};
    if (!find_column(listed, "", name, origin_))
      origin_.refuse(name.text, quote(table.name.name) + " has no column " + quote(name.name),
                     "add it to CREATE TABLE, or leave it out");
  }
  Computed computed(algebra_);
  for (size_t i = 0; const auto& [name, expression, type] : table.columns) {
    const Visible* given = find_column(rows.columns, "", name, origin_);
    const Syntax cast{Syntax::Kind::cast,
                      name.text,
                      name_of(type),
                      type,
                      {given ? given->value : null(name.text)}};
    listed[i++].value = column(computed.id_for(cast, name.name), name.text);
  }
  return {computed.over(rows.relation, at(insert.text)), std::move(listed)};
}

}  // namespace swell::sql
