// The steps that keep state, and what a reader of the plan is told of it.
#include <algorithm>

#include <fmt/format.h>

#include "plan/operators/written_changes.hpp"
#include "query/sql/lower/lowering.hpp"
#include "query/sql/lower/spelling.hpp"

namespace swell::sql {

namespace {

using Values = std::map<ColumnId, Syntax>;

// The keys or the order of a step, as the names of fields.
struct NamedKeys {
  NamedKeys(const KeyColumns& keys, const Values& values) {
    for (const ColumnId key : keys) add(values.at(key).name, {});
  }
  NamedKeys(const OrderKeys& keys, const Values& values) {
    for (const auto& [key, order] : keys) add(values.at(key).name, order);
  }

  KeyList list() const { return KeyList(names, orders); }
  std::string after(const char* words) const { return names.empty() ? "" : words + spelt; }

  std::vector<std::string> names;
  std::vector<SortOrder> orders;
  std::string spelt;

 private:
  // Two columns may be one field.
  void add(const std::string& name, SortOrder order) {
    if (std::ranges::count(names, name) > 0) return;
    spelt += (names.empty() ? "" : ", ") + spell_name(name) + spell(order);
    names.push_back(name);
    orders.push_back(order);
  }
};

std::string joined_by_semicolons(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string in_windows(const Window& window) { return window.goes_by_time() ? spell(window) : ""; }

std::string word_for(JoinKind kind) {
  constexpr std::array words{"inner", "left", "right", "full", "semi", "anti", "mark"};
  return words.at(static_cast<size_t>(kind));
}

}  // namespace

Lowering::Lowered Lowering::lower(const Relation& relation, const Aggregate& aggregate) {
  const Lowered& input = settled(*relation.inputs[0]);
  const NamedKeys keys(aggregate.keys, input.values);
  Outputs outputs;
  Lowered& result = outputs.lowered;
  for (const std::string& name : keys.names) outputs.names.take(name);
  const bool has_windows = aggregate.window.goes_by_time();
  BoundNames bounds;
  if (has_windows) {
    bounds = {outputs.names.take("window_start"), outputs.names.take("window_end")};
    result.fields = {bounds[0], bounds[1]};
  }
  result.fields.insert(result.fields.end(), keys.names.begin(), keys.names.end());
  for (const ColumnId id : aggregate.starts)
    result.values[id] = field(bounds[0], relation.place.text);
  for (const ColumnId id : aggregate.ends)
    result.values[id] = field(bounds[1], relation.place.text);
  for (const ColumnId id : aggregate.keys) result.values[id] = input.values.at(id);
  std::vector<Selected> calls;
  for (const auto& [id, call] : aggregate.calls)
    calls.push_back(select(outputs, id, named(call, input)));

  const bool grows = !has_windows && !keys.names.empty();
  const Description description{
      "aggregate",
      joined_by_semicolons({in_windows(aggregate.window), keys.after("by "),
                            calls.empty() ? "" : spell_items(calls)}),
      has_windows ? "each group until the watermark passes its window"
      : grows     ? "every group"
                  : "one group",
      grows ? "GROUP BY a window too, as in FROM TUMBLE(t, time, INTERVAL '1' MINUTE)" : "",
      !has_windows && !calls.empty()};
  return add_operator(
      relation,
      relation.updates
          ? logical_updating_aggregate(keys.list(), AggregateList(calls), ttl_)
          : logical_aggregate({aggregate.window, keys.list()}, AggregateList(calls), bounds),
      description, result);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Over& over) {
  const Lowered& input = narrowed(*relation.inputs[0]);
  const NamedKeys keys(over.keys, input.values);
  const NamedKeys order(over.order, input.values);
  Outputs outputs;
  std::vector<Selected> items = passed_on(relation, input, outputs);
  std::vector<Selected> calls;
  for (const auto& [id, call] : over.calls)
    calls.push_back(select(outputs, id, named(call, input)));
  items.insert(items.end(), calls.begin(), calls.end());
  const Description description{
      "over",
      joined_by_semicolons(
          {keys.after("by "),
           over.by_time ? "in order of time" + order.after(", ") : order.after("in order of "),
           spell_items(calls)}),
      over.by_time ? "each row until the watermark passes it, and a frame for every partition"
                   : "every row",
      !over.by_time       ? "ORDER BY a time with a WATERMARK first, with frames that end"
      : over.has_time_key ? "compute it with GROUP BY, and join that to the rows by their windows"
                          : "",
      !over.by_time};
  return add_operator(
      relation,
      relation.updates ? logical_updating_over(keys.list(), order.list(), WindowList(items), ttl_)
                       : logical_over(keys.list(), over.by_time, order.list(), WindowList(items)),
      description, outputs.lowered);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Top& top) {
  Outputs outputs{{}, narrowed(*relation.inputs[0])};
  const NamedKeys keys(top.keys, outputs.lowered.values);
  const NamedKeys order(top.order, outputs.lowered.values);
  for (const std::string& name : outputs.lowered.fields) outputs.names.take(name);
  TopRows rows{top.limit, top.keeps_ties};
  if (top.rank) rows.rank = add_field(outputs, *top.rank);

  const bool has_windows = top.window.goes_by_time();
  const std::string count =
      (top.limit >= UINT32_MAX ? "all rows"
                               : fmt::format("{} row{}", top.limit, top.limit == 1 ? "" : "s")) +
      (top.keeps_ties ? " with ties" : "");
  Description description{
      "top",
      joined_by_semicolons({in_windows(top.window), keys.after("by "),
                            count + order.after(" in order of "),
                            top.skipped == 0 ? "" : fmt::format("less the first {}", top.skipped)}),
      count, "", !has_windows};
  if (has_windows) {
    description.keeps += " of each group until the watermark passes its window";
  } else if (relation.updates && outputs.lowered.is_updating) {
    description.keeps =
        "every row";  // Any may come to rank. The step before it has been warned of.
  } else if (!keys.names.empty()) {
    description.keeps += " of every group";
    description.hint = "PARTITION BY a window too";
  }
  return add_operator(
      relation,
      relation.updates
          ? logical_updating_top(keys.list(), order.list(),
                                 {top.limit, top.skipped, top.keeps_ties}, rows.rank,
                                 keys.names.empty() && !outputs.lowered.is_updating ? Ttl() : ttl_)
          : logical_top({top.window, keys.list()}, order.list(), rows),
      description, outputs.lowered);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Dedup& dedup) {
  const Lowered& input = settled(*relation.inputs[0]);
  const NamedKeys keys(dedup.keys, input.values);
  return add_operator(relation, logical_dedup(keys.list(), relation.streams ? ttl_ : Ttl()),
                      {"dedup", keys.after("by "), "every key", "add a window to the keys"}, input);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Sort& sort) {
  const Lowered& input = narrowed(*relation.inputs[0]);
  const NamedKeys order(sort.order, input.values);
  const Description description =
      sort.order.empty()
          ? Description{"sort", "by time", "each row until the watermark passes it"}
          : Description{"sort", order.after("by "), "every row", "add a LIMIT", true};
  return add_operator(relation, logical_sort(order.list()), description, input);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Settle& /*settle*/) {
  return add_operator(relation, logical_final_table(), {"settle", "", "every row"},
                      narrowed(*relation.inputs[0]));
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Join& join) {
  Lowered pairs;
  for (const Port side : {right_side, left_side}) {
    for (const auto& [id, value] : settled(*relation.inputs[side]).values)
      pairs.values[id] = field((side == left_side ? "left." : "right.") + value.name, value.text);
  }
  Outputs outputs;
  std::vector<Selected> items = passed_on(relation, pairs, outputs);
  Syntaxes terms;
  for (const Syntax& condition : join.conditions) terms.push_back(named(condition, pairs));
  std::optional<Reach> reach;
  Description description{"join", "", "every row of both sides",
                          "join equal windows, or bound the two times both ways",
                          gives_unmatched(join.kind, left_side)};
  if (join.window) {
    reach.emplace(*join.window);
    description = {"join", spell(*join.window), "each row until the watermark passes its window"};
  } else if (join.bounds) {
    reach.emplace(join.bounds->from, join.bounds->to);
    description = {"join",
                   fmt::format("the right time less the left is {} to {}", spell(join.bounds->from),
                               spell(join.bounds->to)),
                   "each row until the watermark passes its reach"};
  } else if (join.is_lookup) {
    description = {"lookup", "", "every row of the right side"};
  } else if (join.as_of) {
    description = {"asof", "left time " + join.as_of->symbol + " right time",
                   "each row until the watermark passes it, and the latest right row of every key"};
  }
  description.detail =
      joined_by_semicolons({word_for(join.kind), description.detail,
                            terms.empty() ? "" : "on " + spell(all_of(terms)), spell_items(items)});

  JoinClause on(origin_, std::move(terms), reach);
  const bool is_strict = join.as_of && join.as_of->symbol == ">";
  LogicalOperatorPtr logical =
      join.as_of         ? logical_asof(std::move(on), join.kind, is_strict, std::move(items))
      : join.is_lookup   ? logical_lookup(std::move(on), join.kind, std::move(items))
      : relation.updates ? logical_updating_join(std::move(on), join.kind, std::move(items), ttl_)
                         : logical_join(std::move(on), join.kind, std::move(items));
  return add_operator(relation, std::move(logical), description, outputs.lowered);
}

}  // namespace swell::sql
