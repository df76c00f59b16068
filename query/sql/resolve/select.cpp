#include "query/sql/resolve/select.hpp"

#include <algorithm>

#include "query/sql/algebra/unique_names.hpp"

namespace swell::sql {

namespace {

constexpr uint64_t no_limit = INT64_MAX;

bool needs_a_step(const Syntax& value) { return is_window_call(value) || is_unnest_call(value); }

}  // namespace

SelectResolver::SelectResolver(Resolver& resolver, const Query& query, const Select& select,
                               Rows from, const Scope* outer, Use use)
    : resolver_(resolver),
      algebra_(resolver.algebra()),
      origin_(resolver.origin()),
      query_(query),
      select_(select),
      from_(std::move(from)),
      use_(use),
      scope_{from_, outer, &select, &aliases_},
      rows_(from_.relation) {}

// The values that are computed after the grouping.
std::vector<Syntax*> SelectResolver::later_values() {
  std::vector<Syntax*> values;
  values.reserve(items_.size());
  for (Visible& item : items_) values.push_back(&item.value);
  for (auto* condition : {&having_, &qualify_}) {
    if (*condition) values.push_back(&**condition);
  }
  for (Syntax& key : distinct_on_) values.push_back(&key);
  for (Syntax& ordering : order_) values.push_back(ordering.operands.data());
  return values;
}

Block SelectResolver::resolve() {
  resolve_items();
  where();
  resolve_keys();
  if (select_.qualify) qualify_ = resolver_.value(*select_.qualify, scope_);
  const auto any_later = [this](bool (*is_wanted)(const Syntax&)) {
    return std::ranges::any_of(later_values(),
                               [&](const Syntax* value) { return has_node(*value, is_wanted); });
  };
  if (select_.group_by || select_.having || any_later(is_aggregate_call)) scope_.keys = &keys_;
  if (select_.having) having_ = resolver_.value(*select_.having, scope_);
  resolve_order();
  const bool groups = scope_.keys || any_later(is_aggregate_call);
  if (qualify_ && !any_later(is_window_call))
    origin_.refuse(qualify_->text, "QUALIFY with no window function", "use WHERE or HAVING");

  // What cannot change whether a row exists, or which values there are, is left out.
  if (use_ == Use::exists && offset_ == 0 && limit_ > 0) limit_ = no_limit;
  const bool limits = offset_ > 0 || limit_ != no_limit;
  if (use_ != Use::rows && !limits && distinct_on_.empty()) order_.clear();
  const bool has_steps = any_later(needs_a_step) || !distinct_on_.empty();
  const bool is_plain = !groups && !has_steps && !limits;
  if (use_ == Use::exists && is_plain) items_.clear();
  if (use_ == Use::value || !is_plain) key_by_correlation();

  if (groups) group();
  if (groups && keys_.empty() && !correlation_.empty()) {
    if (!has_steps && offset_ == 0 && limit_ > 0) return aggregate_for_each_outer_row();
    origin_.lacks(query_.text, "OVER, unnest or OFFSET after a correlated aggregate",
                  "apply it outside the subquery");
  }
  if (having_) rows_ = resolver_.filter(rows_, *std::exchange(having_, {}), "HAVING");
  add_windows();
  if (qualify_) rows_ = resolver_.filter(rows_, *std::exchange(qualify_, {}), "QUALIFY");
  add_unnests();
  const bool has_one_row = limit_ <= 1 || (groups && keys_.empty() && !has_steps);
  // A value that reads the outer query is computed after the join.
  const bool is_left_to_outer = is_plain && !select_.is_distinct && use_ != Use::rows &&
                                items_.size() == 1 && reads_outer_query(items_[0].value);
  if (!is_left_to_outer) finish_rows();
  if (use_ == Use::value && !has_one_row && items_.size() == 1) expect_one_row();

  Columns columns;
  UniqueNames names;
  for (Visible& item : items_) {
    item.name = names.take(item.name);
    add_ids(item.value, columns);
    const auto id = id_of(item.value);
    if (id && !from_.relation->columns.contains(*id) && !reads_outer_query(item.value))
      algebra_.rename(*id, item.name);
  }
  if (use_ == Use::rows) rows_ = algebra_.project(rows_, {}, std::move(columns), place());
  return {{rows_, std::move(items_), std::move(open_)}, std::move(correlation_)};
}

void SelectResolver::where() {
  if (!select_.where) return;
  for (Syntax& term : conjuncts_of(resolver_.value(*select_.where, scope_))) {
    if (use_ == Use::rows || !reads_outer_query(term)) {
      rows_ = resolver_.filter(
          rows_, std::move(term),
          use_ == Use::rows && scope_.outer ? "the WHERE of a nested query" : "WHERE");
      continue;
    }
    // Its own subqueries are joined here, and the outer columns later.
    const auto prepare_inner = [this](const auto& again, Syntax& value) -> void {
      if (value.kind == Syntax::Kind::subquery && reads_outer_query(value.operands[0]))
        origin_.lacks(value.text, "a test of an outer column against a subquery, within another",
                      "move it to the outer query");
      if (value.kind == Syntax::Kind::subquery || !reads_outer_query(value) ||
          is_aggregate_call(value))
        return resolver_.prepare(value, rows_, "a subquery of a subquery");
      for (Syntax& operand : value.operands) again(again, operand);
    };
    prepare_inner(prepare_inner, term);
    correlation_.push_back(std::move(term));
  }
}

// Each equality then has a column on its inner side.
void SelectResolver::key_by_correlation() {
  Computed computed(algebra_);
  const Columns& inner = rows_->columns;
  for (Syntax& condition : correlation_) {
    if (!reads_any(condition, inner)) continue;
    const bool is_null_safe = condition.kind == Syntax::Kind::call && condition.name == "NOT" &&
                              condition.operands[0].kind == Syntax::Kind::is_distinct;
    Syntaxes& sides = (is_null_safe ? condition.operands[0] : condition).operands;
    const bool is_equality =
        is_null_safe || (condition.kind == Syntax::Kind::comparison && condition.name == "=");
    const size_t own = is_equality && reads_outer_query(sides[0]) ? 1 : 0;
    if (!is_equality || reads_outer_query(sides[own]) || reads_any(sides[1 - own], inner)) {
      origin_.lacks(condition.text, "this correlation",
                    "a subquery that is a value, or has GROUP BY, OVER or LIMIT, may be correlated "
                    "only by equalities; write a join");
    }
    const ColumnId id = computed.id_for(sides[own]);
    sides[own] = column(id, sides[own].text);
    if (std::ranges::count(correlated_keys_, id) == 0) correlated_keys_.push_back(id);
  }
  rows_ = computed.over(rows_, place());
}

// An outer row that meets no group must still see counts of 0, so the values are left to be
// computed after the join.
Block SelectResolver::aggregate_for_each_outer_row() {
  const auto zero_counts = [this](const auto& again, Syntax& value) -> void {
    for (Syntax& operand : value.operands) again(again, operand);
    if (const auto id = id_of(value); id && counts_.contains(*id))
      value = call("coalesce", value.text, {value, integer(0, value.text)});
  };
  for (Syntax* value : later_values()) zero_counts(zero_counts, *value);
  return {{rows_, std::move(items_)},
          std::move(correlation_),
          having_.value_or(boolean(true, query_.text))};
}

// Computes the items, and applies DISTINCT, ORDER BY and LIMIT.
void SelectResolver::finish_rows() {
  Computed computed(algebra_);
  Definitions done;  // Each value as it was written, so that a subquery is joined once.
  const auto id_for = [&](const Syntax& value, const std::string& name, const char* clause) {
    const auto known = std::ranges::find_if(
        done, [&](const Definition& each) { return is_same(each.value, value); });
    if (known != done.end()) return known->id;
    Syntax prepared = value;
    resolver_.prepare(prepared, rows_, clause);
    const ColumnId id = computed.id_for(prepared, name);
    if (!id_of(value)) done.push_back({id, value});
    return id;
  };
  // A condition that is not an equality leaves rows that DISTINCT cannot merge.
  const bool is_distinct = select_.is_distinct && (correlation_.empty() || use_ == Use::value ||
                                                   limit_ != no_limit || offset_ > 0);
  KeyColumns distinct = correlated_keys_;
  for (Visible& item : items_) {
    if (item.value.kind == Syntax::Kind::object && !is_distinct && use_ == Use::rows &&
        !reads_outer_query(item.value))
      continue;
    item.value = column(id_for(item.value, item.name, "this select list"), item.value.text);
    if (std::ranges::count(distinct, *id_of(item.value)) == 0)
      distinct.push_back(*id_of(item.value));
  }
  OrderKeys order;
  for (const Syntax& ordering : order_) {
    order.push_back(
        {id_for(ordering.operands[0], "", "ORDER BY"), std::get<SortOrder>(ordering.value)});
    if (is_distinct && std::ranges::count(distinct, order.back().column) == 0)
      origin_.refuse(ordering.text, "this is not in the select list",
                     "after DISTINCT, ORDER BY takes only what is");
  }
  KeyColumns firsts = correlated_keys_;
  for (const Syntax& key : distinct_on_) firsts.push_back(id_for(key, "", "DISTINCT ON"));
  rows_ = computed.over(rows_, place());

  if (is_distinct) rows_ = algebra_.add(Aggregate{std::move(distinct)}, {rows_}, place());
  if (!distinct_on_.empty()) keep_first_rows(std::move(firsts), order, 0, 1);
  const bool limits = offset_ > 0 || limit_ != no_limit;
  if (limits && !correlated_keys_.empty())
    return keep_first_rows(correlated_keys_, order, offset_, limit_);
  const Text text = order_.empty() ? query_.text : order_[0].text;
  if (!order.empty()) rows_ = algebra_.add(Sort{std::move(order)}, {rows_}, resolver_.at(text));
  if (limits) rows_ = algebra_.add(Limit{offset_, limit_}, {rows_}, place());
}

void SelectResolver::keep_first_rows(KeyColumns keys, const OrderKeys& order, uint64_t offset,
                                     uint64_t rows) {
  const Text text = query_.text;
  const Syntax number = column(algebra_.new_column("row_number"), text);
  const Definition numbering{*id_of(number), running(call("row_number", text, {}))};
  rows_ = algebra_.add(Over{std::move(keys), order, {numbering}}, {rows_}, place());
  Syntaxes conditions{compare(number, "<=", integer(saturated(__int128_t{offset} + rows), text))};
  if (offset > 0)
    conditions.push_back(compare(number, ">", integer(static_cast<int64_t>(offset), text)));
  rows_ = algebra_.filter(rows_, std::move(conditions), place());
}

// A second row is an error, but only if some outer row meets it.
void SelectResolver::expect_one_row() {
  const Text text = query_.text;
  Syntax& value = items_[0].value;
  const Syntax count = column(algebra_.new_column("count"), text);
  Aggregate aggregate{correlated_keys_, {{*id_of(count), call("count", text, {})}}};
  expr::for_each_column(value, [&](Syntax& each) {
    if (std::get<expr::ColumnRef>(each.value).level != 0) return;
    aggregate.calls.push_back({algebra_.new_column("first"), call("first", text, {each})});
    each = column(aggregate.calls.back().id, each.text);
  });
  rows_ = algebra_.add(std::move(aggregate), {rows_}, place());
  const Syntax message{Syntax::Kind::string, text, "a subquery that is a value has several rows"};
  value = choice(text, {compare(count, ">", integer(1, text)), call("error", text, {message}),
                        compare(count, "=", integer(1, text)), value, null(text)});
}

}  // namespace swell::sql
