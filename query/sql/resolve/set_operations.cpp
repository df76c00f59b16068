// Whole queries, VALUES, UNION, INTERSECT and EXCEPT.
#include "data/limits.hpp"
#include "data/match.hpp"
#include "data/suggestion.hpp"
#include "query/sql/resolve/select.hpp"

namespace swell::sql {

namespace {

KeyColumns ids_of(const Rows& rows) {
  KeyColumns ids;
  for (const Visible& column : rows.columns) ids.push_back(*id_of(column.value));
  return ids;
}

}  // namespace

Block Resolver::query(const Query& query, const Scope* outer, Use use) {
  for (const View* view : query.with) define(*view, outer);
  const Select everything{.items = {{{Syntax::Kind::column, query.text}, {}, true}}};
  const auto* select = std::get_if<Select>(&query.body);
  if (select && select->from && select->from->as_of) {
    origin_.refuse(select->from->as_of->text, "misplaced FOR SYSTEM_TIME",
                   "it follows the table after JOIN");
  }
  Rows rows = match(
      query.body,
      [&](const Select& own) { return own.from ? from(*own.from, outer) : one_row(query.text); },
      [&](const Query::Values& listed) { return values(listed, query.text, outer); },
      [&](const Query::Compound& operands) { return compound(operands, outer); });
  return SelectResolver(*this, query, select ? *select : everything, std::move(rows), outer, use)
      .resolve();
}

// The values of a column are the items of a list, which gives them one type.
Rows Resolver::values(const Query::Values& values, Text text, const Scope* outer) {
  Rows rows = one_row(text);
  const Rows none{rows.relation};
  Definitions lists;
  for (size_t i = 0; i < values.rows[0].size(); ++i) {
    Syntaxes items;
    for (const Syntaxes& row : values.rows) {
      items.push_back(value(row[i], {none, outer}));
      prepare(items.back(), rows.relation, "VALUES");
    }
    const std::string name = "col" + std::to_string(i);
    const Text first = items[0].text;
    lists.push_back({algebra_.new_column(name), call("list_value", first, std::move(items))});
    rows.columns.push_back({"", name, column(lists.back().id, first)});
  }
  rows.relation = algebra_.add(Unnest{std::move(lists)}, {rows.relation}, at(text));
  return rows;
}

Rows Resolver::compound(const Query::Compound& compound, const Scope* outer) {
  Rows rows = query(*compound.first, outer).rows;
  const auto& operations = compound.operations;
  for (auto next = operations.begin(); next != operations.end();) {
    const Query::SetOperation& operation = *next;
    if (operation.word != "union") {
      rows = compare_sets(std::move(rows), query(*next++->right, outer).rows, operation);
      continue;
    }
    std::vector<Rows> inputs{std::move(rows)};
    for (; next != operations.end() && next->word == "union" && next->all == operation.all &&
           next->by_name == operation.by_name;
         ++next)
      inputs.push_back(query(*next->right, outer).rows);
    rows = unite(std::move(inputs), operation.by_name, operation.text);
    if (!operation.all) rows = distinct(std::move(rows), operation.text);
  }
  return rows;
}

Rows Resolver::unite(std::vector<Rows> inputs, bool by_name, Text text) {
  // An empty input has whatever columns the others have.
  const auto is_definite = [](const Rows& rows) { return rows.open.empty(); };
  const auto definite = std::ranges::find_if(inputs, is_definite);
  Rows united{nullptr};
  const auto width = [](const Rows& rows) { return rows.columns.size(); };
  const size_t columns =
      width(definite != inputs.end() ? *definite : std::ranges::max(inputs, {}, width));
  for (const Rows& input : inputs) {
    if (!by_name && (width(input) > columns || (is_definite(input) && width(input) < columns))) {
      origin_.refuse(text,
                     "its sides have " + std::to_string(columns) + " and " +
                         std::to_string(width(input)) + " columns",
                     "select the same number, or match them with UNION BY NAME");
    }
    for (size_t i = 0; i < width(input); ++i) {
      const std::string& name = input.columns[i].name;
      if (by_name ? find_column(united.columns, "", {name, text}, origin_) != nullptr
                  : i < width(united))
        continue;
      united.columns.push_back({"", name, column(algebra_.new_column(name), text)});
    }
    if (by_name) united.open.insert(united.open.end(), input.open.begin(), input.open.end());
  }
  if (definite == inputs.end() && !by_name) united.open = inputs[0].open;

  Union step{ids_of(united), {}};
  std::vector<Relation*> relations;
  for (const Rows& input : inputs) {
    Computed computed(algebra_);
    KeyColumns& sources = step.sources.emplace_back();
    for (size_t i = 0; i < width(united); ++i) {
      const Visible* own =
          by_name ? find_column(input.columns, "", {united.columns[i].name, text}, origin_)
          : i < width(input) ? &input.columns[i]
                             : nullptr;
      sources.push_back(computed.id_for(own ? own->value : null(text)));
    }
    relations.push_back(computed.over(input.relation, at(text)));
  }
  united.relation = algebra_.add(std::move(step), std::move(relations), at(text));
  return united;
}

Rows Resolver::distinct(Rows rows, Text text) {
  rows.relation = algebra_.add(Aggregate{ids_of(rows)}, {rows.relation}, at(text));
  return rows;
}

// Both sides are grouped together, since there null equals null. Under ALL, the copies of a row are
// first numbered, and so become different rows.
Rows Resolver::compare_sets(Rows left, Rows right, const Query::SetOperation& operation) {
  const Text text = operation.text;
  std::vector<Rows> sides{std::move(left), std::move(right)};
  const size_t hidden = operation.all ? 2 : 1;
  for (bool is_left = true; Rows & side : sides) {
    Computed computed(algebra_);
    for (Visible& each : side.columns) each.value = column(computed.id_for(each.value), text);
    const KeyColumns keys = ids_of(side);
    const ColumnId mark = computed.id_for(boolean(std::exchange(is_left, false), text), "is_left");
    side.relation = computed.over(side.relation, at(text));
    side.columns.insert(side.columns.begin(), {"", "is_left", column(mark, text)});
    if (!operation.all) continue;
    const ColumnId copy = algebra_.new_column("copy");
    side.relation = algebra_.add(Over{keys, {}, {{copy, running(call("row_number", text, {}))}}},
                                 {side.relation}, at(text));
    side.columns.insert(side.columns.begin() + 1, {"", "copy", column(copy, text)});
  }
  if (sides[0].open.empty() && sides[1].open.empty() &&
      sides[0].columns.size() != sides[1].columns.size())
    origin_.refuse(text, "its sides differ in their number of columns", "select the same number");
  Rows rows = unite(std::move(sides), false, text);
  const Syntax is_left = rows.columns[0].value;
  rows.columns.erase(rows.columns.begin());
  const Definitions calls{{algebra_.new_column("in_left"), call("bool_or", text, {is_left})},
                          {algebra_.new_column("only_left"), call("bool_and", text, {is_left})}};
  rows.relation = algebra_.add(Aggregate{ids_of(rows), calls}, {rows.relation}, at(text));
  const Syntax only_left = column(calls[1].id, text);
  rows.relation =
      algebra_.filter(rows.relation,
                      operation.word == "except"
                          ? Syntaxes{only_left}
                          : Syntaxes{column(calls[0].id, text), call("NOT", text, {only_left})},
                      at(text));
  rows.columns.erase(rows.columns.begin(),
                     rows.columns.begin() + static_cast<ptrdiff_t>(hidden - 1));
  return rows;
}

}  // namespace swell::sql
