// An as-of join whose times have no watermark, and so may be of any type that has an order.
//
// The rows of both sides are sorted together, by key. A count of the right rows so far then numbers
// runs, each of which is one right row and the left rows that meet it.
#include "query/sql/rewrite/chooser.hpp"

namespace swell::sql {

void Chooser::join_by_sorting(Relation& relation, const Join& join) {
  const Place place = relation.place;
  const Text text = place.text;
  const Columns left_columns = relation.inputs[left_side]->columns;
  const Columns right_columns = relation.inputs[right_side]->columns;

  Union both{{}, {{}, {}}};
  std::array computed{Computed(algebra_), Computed(algebra_)};
  const auto unite = [&](ColumnId id, const Syntax& left, const Syntax& right) {
    both.outputs.push_back(id);
    both.sources[left_side].push_back(computed[left_side].id_for(left, algebra_.name_of(id)));
    both.sources[right_side].push_back(computed[right_side].id_for(right, algebra_.name_of(id)));
    return id;
  };
  KeyColumns keys;
  Syntaxes can_match{is_not_null(*join.as_of->right)};
  for (const Syntax& equality : join.conditions) {
    keys.push_back(unite(algebra_.new_column("key"), equality.operands[0], equality.operands[1]));
    can_match.push_back(is_not_null(equality.operands[1]));
  }
  const ColumnId time = unite(algebra_.new_column("time"), join.as_of->left, *join.as_of->right);
  const ColumnId is_right = unite(algebra_.new_column("is_right"), null(text), boolean(true, text));
  for (const ColumnId id : left_columns) unite(id, column(id, text), null(text));
  Definitions partners;
  for (const ColumnId id : right_columns) {
    const ColumnId own =
        unite(algebra_.new_column(algebra_.name_of(id)), null(text), column(id, text));
    partners.push_back({id, running(call("first_value", text, {column(own, text)}))});
  }

  std::vector<Relation*> sides{relation.inputs[left_side],
                               add(Filter{can_match}, {relation.inputs[right_side]}, place)};
  for (const Port side : {left_side, right_side}) {
    sides[side] = computed[side].over(sides[side], place);
    if (!flows_.contains(sides[side])) visit(*sides[side]);
  }
  Relation* rows = add(std::move(both), std::move(sides), place);
  flows_.at(rows).forget_times();

  const std::string& symbol = join.as_of->symbol;
  const bool is_strict = symbol.size() == 1;
  const ColumnId run = algebra_.new_column("run");
  const OrderKeys order{{time, {.descending = symbol[0] == '<', .nulls_first = true}},
                        {is_right, {.nulls_first = is_strict}}};
  rows = add(Over{keys, order, {{run, running(call("count", text, {column(is_right, text)}))}}},
             {rows}, place);
  keys.push_back(run);
  if (!partners.empty())
    rows = add(Over{keys, {{is_right, {}}}, std::move(partners)}, {rows}, place);

  Filter left_rows{{is_null(column(is_right, text))}};
  if (join.kind == JoinKind::inner)
    left_rows.conditions.push_back(compare(column(run, text), ">", integer(0, text)));
  relation.inputs = {rows};
  relation.step = std::move(left_rows);
  visit(relation);
}

}  // namespace swell::sql
