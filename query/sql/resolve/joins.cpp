// The FROM clause.
#include <algorithm>

#include "data/match.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "query/sql/resolve/resolver.hpp"

namespace swell::sql {

namespace {

Rows side_by_side(Rows left, const Rows& right) {
  left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  left.open.insert(left.open.end(), right.open.begin(), right.open.end());
  return left;
}

bool is_subquery(const Syntax& value) { return value.kind == Syntax::Kind::subquery; }

}  // namespace

Rows Resolver::from(const FromItem& item, const Scope* outer) {
  if (std::holds_alternative<FromItem::Unnested>(item.what))
    return unnest(one_row(item.text), item, false, outer);
  Rows rows = match(
      item.what, [&](const FromItem::Read& read) { return table(read, item.text); },
      [&](const View* named) { return view(*named); },
      [&](const Query* inner) { return query(*inner, outer).rows; },
      [&](const FromItem::Windowed& call) { return windowed(call, item.text, outer); },
      [&](const FromItem::Joined& joined) {
        if (const auto& time = joined.first->as_of)
          origin_.refuse(time->text, "misplaced FOR SYSTEM_TIME",
                         "it follows the table after JOIN");
        Rows all = from(*joined.first, outer);
        for (const JoinItem& next : joined.joins) all = join(std::move(all), next, outer);
        return all;
      },
      [](const FromItem::Unnested&) { return Rows{nullptr}; });
  add_alias(rows, item);
  return rows;
}

void Resolver::add_alias(Rows& rows, const FromItem& item) {
  if (!item.alias) return;
  std::erase_if(rows.columns, [](const Visible& column) { return column.needs_table; });
  rename(rows, item.columns);
  const std::string table = expr::lower(item.alias->name);
  for (Visible& column : rows.columns) column.table = table;
  for (OpenSource& source : rows.open) source.table = table;
}

Rows Resolver::unnest(Rows left, const FromItem& item, bool keeps_empty, const Scope* outer) {
  const auto& call = std::get<FromItem::Unnested>(item.what);
  Unnest step{{}, {}, keeps_empty};
  Rows items{nullptr};
  for (const Syntax& written : call.lists) {
    Syntax list = value(written, {left, outer});
    prepare(list, left.relation, "the list of an unnest");
    step.lists.push_back({algebra_.new_column("item"), std::move(list)});
    items.columns.push_back({"", "unnest", column(step.lists.back().id, written.text)});
  }
  if (call.has_ordinality) {
    step.index = algebra_.new_column("ordinality");
    items.columns.push_back({"", "ordinality", column(*step.index, item.text)});
  }
  // The alias of a lone column names that column too, as it does in PostgreSQL.
  if (item.alias && item.columns.empty() && call.lists.size() == 1) {
    left.columns.push_back({expr::lower(item.alias->name), "unnest", items.columns[0].value, true});
    items.columns[0].name = item.alias->name;
  }
  add_alias(items, item);
  left.relation = algebra_.add(std::move(step), {left.relation}, at(item.text));
  return side_by_side(std::move(left), items);
}

// USING and NATURAL give one column for each pair, in the place of the left one. Gives the
// equalities. A full join's columns must be computed, and `merged` gains those.
Syntaxes Resolver::merge_columns(Rows& both, const Rows& left, const Rows& right,
                                 const JoinItem& item, Definitions& merged) {
  std::vector<Name> names = item.using_columns;
  for (const Visible& column : item.is_natural ? left.columns : std::vector<Visible>()) {
    const Name name{column.name, item.text};
    if (!column.needs_table && find_column(right.columns, "", name, origin_)) names.push_back(name);
  }
  if (item.is_natural && names.empty() && both.open.empty())
    origin_.refuse(item.text, "the two sides share no column", "join them with ON");
  Syntaxes equalities;
  std::vector<std::pair<size_t, Visible>> added;
  for (const Name& name : names) {
    const Syntax written{Syntax::Kind::column, name.text, name.name, {}, {}, {name.name}};
    const Syntax of_left = Scope{left}.find(written, origin_);
    const Syntax of_right = Scope{right}.find(written, origin_);
    equalities.push_back(compare(of_left, "=", of_right));
    const Visible* first = find_column(left.columns, "", name, origin_);
    const Visible* second = find_column(right.columns, "", name, origin_);
    if (!first || !second) origin_.refuse(name.text, "this is no column", "join them with ON");
    Visible one{"", first->name, item.kind == JoinKind::right ? of_right : of_left};
    if (item.kind == JoinKind::full) {
      merged.push_back(
          {algebra_.new_column(one.name), call("coalesce", name.text, {of_left, of_right})});
      one.value = column(merged.back().id, name.text);
    }
    const auto place = static_cast<size_t>(first - left.columns.data());
    if (std::exchange(both.columns[place].needs_table, true))
      origin_.refuse(name.text, quote(name.name) + " is in the list twice", "leave one out");
    both.columns[left.columns.size() + static_cast<size_t>(second - right.columns.data())]
        .needs_table = true;
    added.emplace_back(place, std::move(one));
  }
  std::ranges::sort(added, std::greater(), [](const auto& each) { return each.first; });
  for (auto& [place, one] : added)
    both.columns.insert(both.columns.begin() + static_cast<ptrdiff_t>(place), std::move(one));
  return equalities;
}

// Takes the inequality out of the conditions, and turns each equality to have the left side first.
Join::AsOf Resolver::as_of(Join& join, const Rows& left, const Rows& right, const JoinItem& item) {
  if (item.kind != JoinKind::inner && item.kind != JoinKind::left)
    origin_.lacks(item.text, "an as-of join of this kind", "it may be inner or left");
  if (item.is_asof && !item.using_columns.empty()) join.conditions.back().name = ">=";
  std::optional<Join::AsOf> found;
  if (item.right->as_of) found = {value(*item.right->as_of, {left}), ">=", std::nullopt};
  for (const Syntax& condition : std::exchange(join.conditions, {})) {
    const auto turned =
        comparison_between(condition, left.relation->columns, right.relation->columns);
    if (turned && turned->name == "=") {
      join.conditions.push_back(*turned);
    } else if (turned && turned->name != "<>" && !found) {
      found = {turned->operands[0], turned->name, turned->operands[1]};
    } else {
      origin_.lacks(condition.text, "this condition of an as-of join",
                    "it takes equalities of its two sides, and one inequality for the times; any "
                    "other condition goes in WHERE");
    }
  }
  if (!found)
    origin_.refuse(item.text, "ASOF JOIN has no inequality", "add such as a.time >= b.time");
  return *found;
}

Rows Resolver::join(Rows left, const JoinItem& item, const Scope* outer) {
  if (std::holds_alternative<FromItem::Unnested>(item.right->what)) {
    const bool has_condition = item.on && !is_same(*item.on, boolean(true, item.text));
    if (item.is_asof || item.is_natural || !item.using_columns.empty() ||
        (item.kind != JoinKind::inner && (item.kind != JoinKind::left || has_condition))) {
      origin_.lacks(item.text, "this join with unnest",
                    "write a comma, CROSS JOIN, or LEFT JOIN unnest(...) ON true");
    }
    Rows rows = unnest(std::move(left), *item.right, item.kind == JoinKind::left, outer);
    if (has_condition) rows.relation = filter(rows.relation, value(*item.on, {rows, outer}), "ON");
    return rows;
  }

  const Scope lateral{left, outer};
  Rows right = from(*item.right, &lateral);
  Rows both = side_by_side(left, right);
  Definitions merged;
  Join join{item.kind == JoinKind::right ? JoinKind::left : item.kind,
            item.on ? conjuncts_of(value(*item.on, {both, outer}))
                    : merge_columns(both, left, right, item, merged)};
  const bool is_as_of = item.is_asof || item.right->as_of;
  Syntaxes afterwards;
  for (Syntax& condition : std::exchange(join.conditions, {})) {
    const bool has_subquery = has_node(condition, is_subquery);
    if (has_subquery && (item.kind != JoinKind::inner || is_as_of))
      origin_.lacks(condition.text, "a subquery in the ON of such a join",
                    "filter that side first");
    if (!has_subquery) prepare(condition, left.relation, "ON");
    (has_subquery ? afterwards : join.conditions).push_back(std::move(condition));
  }
  if (is_as_of) {
    join.as_of = as_of(join, left, right, item);
    prepare(join.as_of->left, left.relation, "ON");
    for (const auto& [time, side] : {std::pair(&join.as_of->left, &left),
                                     {join.as_of->right ? &*join.as_of->right : nullptr, &right}}) {
      Computed computed(algebra_);
      if (time) *time = column(computed.id_for(*time), time->text);
      side->relation = computed.over(side->relation, at(item.text));
    }
  }
  std::vector inputs{left.relation, right.relation};
  if (item.kind == JoinKind::right) std::swap(inputs[0], inputs[1]);
  if (!gives_pairs(item.kind)) both = left;
  both.relation = algebra_.add(std::move(join), std::move(inputs), at(item.text));
  both.relation = algebra_.compute(both.relation, std::move(merged), at(item.text));
  for (Syntax& condition : afterwards)
    both.relation = filter(both.relation, std::move(condition), "ON");
  return both;
}

}  // namespace swell::sql
