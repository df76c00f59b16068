// The calls of a select list that need a step of their own: aggregates, window functions and
// unnest. Each is lifted out of its expression, and leaves a column in its place.
#include <algorithm>

#include "data/suggestion.hpp"
#include "query/sql/resolve/select.hpp"

namespace swell::sql {

namespace {

// Whether `value` is `key` with more operators after it: a + b + c for the key a + b.
bool starts_with_run(const Syntax& value, const Syntax& key) {
  const bool is_run =
      key.kind == Syntax::Kind::arithmetic || key.kind == Syntax::Kind::concatenation;
  return is_run && value.kind == key.kind && key.operands.size() < value.operands.size() &&
         std::equal(key.names.begin(), key.names.end(), value.names.begin()) &&
         std::equal(key.operands.begin(), key.operands.end(), value.operands.begin(),
                    expr::is_same);
}

// Gives the id of the definition of `value`, and true if it is new.
std::pair<ColumnId, bool> define_once(const Syntax& value, Definitions& definitions,
                                      Algebra& algebra) {
  for (const Definition& known : definitions) {
    if (is_same(known.value, value)) return {known.id, false};
  }
  definitions.push_back({algebra.new_column(value.name), value});
  return {definitions.back().id, true};
}

}  // namespace

void SelectResolver::prepare_arguments(Syntax& call, const char* clause) {
  for (Syntax& operand : call.operands) {
    if (operand.kind != Syntax::Kind::frame) resolver_.prepare(operand, rows_, clause);
  }
}

void SelectResolver::group() {
  Aggregate aggregate{correlated_keys_};
  Computed computed(algebra_);
  KeyColumns key_ids;
  for (size_t i = 0; i < keys_.size(); ++i) {
    Syntax key = keys_[i];
    resolver_.prepare(key, rows_, "GROUP BY");
    const auto item = std::ranges::find_if(
        items_, [&](const Visible& each) { return is_same(each.value, keys_[i]); });
    const ColumnId id =
        key_ids.emplace_back(computed.id_for(key, item == items_.end() ? "" : item->name));
    if (std::ranges::count(aggregate.keys, id) > 0) continue;
    aggregate.keys.push_back(id);
    // Either bound stands for the window.
    const auto other = resolver_.other_bound_.find(id);
    if (other != resolver_.other_bound_.end() && rows_->columns.contains(other->second))
      keys_.push_back(column(other->second, key.text));
  }
  rows_ = computed.over(rows_, place());
  for (Syntax* value : later_values()) regroup(*value, aggregate, key_ids);
  rows_ = algebra_.add(std::move(aggregate), {rows_}, place());
}

void SelectResolver::regroup(Syntax& value, Aggregate& aggregate, const KeyColumns& key_ids) {
  const bool reads_rows = reads_any(value, from_.relation->columns);
  for (size_t i = 0; i < keys_.size() && reads_rows; ++i) {
    if (!is_same(value, keys_[i])) continue;
    value = column(key_ids[i], value.text);
    return;
  }
  if (is_aggregate_call(value)) {
    prepare_arguments(value, "an aggregate");
    const ColumnId id = define_once(value, aggregate.calls, algebra_).first;
    if (value.name == "count" || value.name == "approx_count_distinct") counts_.insert(id);
    value = column(id, value.text);
    return;
  }
  if (const auto* reference = std::get_if<expr::ColumnRef>(&value.value);
      reference && reference->level == 0) {
    const std::string& name = algebra_.name_of(reference->id);
    origin_.refuse(value.text, quote(name) + " is outside any aggregate",
                   "add it to GROUP BY, or write such as first(" + name + ")");
  }
  size_t first = 0;
  const auto run =
      std::ranges::find_if(keys_, [&](const Syntax& key) { return starts_with_run(value, key); });
  if (run != keys_.end()) {
    value.names.erase(value.names.begin(), value.names.begin() + std::ssize(run->names));
    value.operands.erase(value.operands.begin() + 1,
                         value.operands.begin() + std::ssize(run->operands));
    replace(value.operands[first++], column(key_ids[static_cast<size_t>(run - keys_.begin())], {}));
  }
  for (Syntax& operand : std::span(value.operands).subspan(first))
    regroup(operand, aggregate, key_ids);
}

void SelectResolver::add_windows() {
  std::vector<Over> overs;
  Computed computed(algebra_);
  for (Syntax* value : later_values()) lift_windows(*value, overs, computed);
  rows_ = computed.over(rows_, place());
  for (Over& over : overs) {
    const Place where = resolver_.at(over.calls[0].value.text);
    rows_ = algebra_.add(std::move(over), {rows_}, where);
  }
}

// The calls with the same partitions and order share a step.
void SelectResolver::lift_windows(Syntax& value, std::vector<Over>& overs, Computed& computed) {
  if (!is_window_call(value)) {
    for (Syntax& operand : value.operands) lift_windows(operand, overs, computed);
    return;
  }
  prepare_arguments(value, "a window function");
  Over own{correlated_keys_, {}, {}};
  Syntaxes& bounds_and_keys = value.operands.back().operands;
  for (Syntax& key : std::span(bounds_and_keys).subspan(2)) {
    resolver_.prepare(key, rows_, "a window");
    if (key.kind == Syntax::Kind::ordering) {
      own.order.push_back({computed.id_for(key.operands[0]), std::get<SortOrder>(key.value)});
    } else {
      own.keys.push_back(computed.id_for(key));
    }
  }
  bounds_and_keys.resize(2);
  auto over = std::ranges::find_if(
      overs, [&](const Over& other) { return other.keys == own.keys && other.order == own.order; });
  if (over == overs.end()) over = overs.insert(over, std::move(own));
  value = column(define_once(value, over->calls, algebra_).first, value.text);
}

// The lists of one depth go side by side, and the innermost go first.
void SelectResolver::add_unnests() {
  for (;;) {
    Unnest step;
    const auto lift = [&](const auto& again, Syntax& value) -> void {
      const auto has_unnest = [](const Syntax& operand) {
        return has_node(operand, is_unnest_call);
      };
      if (!is_unnest_call(value) || std::ranges::any_of(value.operands, has_unnest)) {
        for (Syntax& operand : value.operands) again(again, operand);
        return;
      }
      if (value.operands.size() != 1)
        origin_.refuse(value.text, "wrong arguments", "expected unnest(list)");
      prepare_arguments(value, "the list of an unnest");
      value = column(define_once(value, step.lists, algebra_).first, value.text);
    };
    for (Syntax* value : later_values()) lift(lift, *value);
    if (step.lists.empty()) return;
    for (Definition& list : step.lists) list.value = Syntax(list.value.operands[0]);
    rows_ = algebra_.add(std::move(step), {rows_}, place());
  }
}

}  // namespace swell::sql
