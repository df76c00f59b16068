// The operator for each join: as-of, window, interval or lookup, or else one that keeps both sides.
#include <algorithm>

#include "query/sql/rewrite/chooser.hpp"

namespace swell::sql {

namespace {

constexpr int64_t max_join_reach = Duration(std::chrono::years(100)).count();

// A comparison of a time of the left side with one of the right.
struct TimeComparison {
  TimeOffset left;
  std::string symbol;
  TimeOffset right;

  bool is_exact() const { return left.is_exact() && right.is_exact(); }
};

// `a - b < INTERVAL ...` becomes `a < b + INTERVAL ...`.
Syntax without_difference(const Syntax& condition) {
  if (condition.kind != Syntax::Kind::comparison) return condition;
  const Syntax& first = condition.operands[0];
  if (first.kind != Syntax::Kind::arithmetic || first.names != std::vector<std::string>{"-"} ||
      !fixed_length_of(condition.operands[1]))
    return condition;
  return compare(first.operands[0], condition.name,
                 {Syntax::Kind::arithmetic,
                  first.text,
                  "",
                  {},
                  {first.operands[1], condition.operands[1]},
                  {"+"}});
}

std::optional<TimeComparison> time_comparison(const Syntax& condition, const Relation& join,
                                              const TimeColumns& left, const TimeColumns& right) {
  const auto turned =
      comparison_between(without_difference(condition), join.inputs[left_side]->columns,
                         join.inputs[right_side]->columns);
  if (!turned || turned->name == "<>") return std::nullopt;
  const auto of_left = left.of(turned->operands[0]);
  const auto of_right = right.of(turned->operands[1]);
  if (!of_left || !of_right) return std::nullopt;
  return TimeComparison{*of_left, turned->name, *of_right};
}

// A pair has the later time of its two rows. `moved` gives the columns of a side once it has.
TimeColumns times_of_pairs(JoinKind kind, const TimeColumns& left, const auto& moved) {
  if (!gives_pairs(kind)) return left;
  TimeColumns times;
  if (kind != JoinKind::full) times = moved(left_side);
  if (kind == JoinKind::inner) times.add(moved(right_side));
  return times;
}

}  // namespace

void Chooser::choose(Relation& relation, Join& join, Flow& flow) {
  if (join.as_of) return choose_as_of(relation, join, flow);
  if (choose_window(relation, join, flow) || choose_bounds(relation, join, flow) ||
      choose_lookup(relation, join, flow))
    return;
  const bool takes_changes = flow.has_changes;
  keep_everything(relation, flow);
  flow.has_changes &= takes_changes || gives_unmatched(join.kind, left_side);
}

void Chooser::choose_as_of(Relation& relation, Join& join, Flow& flow) {
  const auto& [left_time, symbol, right_time] = *join.as_of;
  Relation*& left = relation.inputs[left_side];
  Relation*& right = relation.inputs[right_side];
  if (!right_time && flow.has_changes) {
    algebra_.origin().lacks(relation.place.text, "FOR SYSTEM_TIME with rows that may be deleted",
                            "write an ASOF JOIN by a column of each side, or a plain join");
  }
  if (!right_time && !flows_.at(right).is_timed) {
    algebra_.origin().refuse(relation.place.text, "FOR SYSTEM_TIME of a table with no time",
                             "give that table a WATERMARK, or leave this out to look its rows up");
  }
  const bool left_follows = flows_.at(left).times.of(left_time).has_value();
  const bool right_follows = !right_time || flows_.at(right).times.of(*right_time);
  const bool can_go_by_time = symbol[0] == '>' && (left_follows || right_follows) &&
                              (left_follows || !left->live) && (right_follows || !right->live);
  if ((!can_go_by_time || flow.has_changes) && right_time)
    return join_by_sorting(relation, Join(join));
  left = add(Retime{left_time, true}, {left}, relation.place);
  if (right_time) right = add(Retime{*right_time}, {right}, relation.place);
  flow.is_timed = true;
  flow.times = flows_.at(left).times;
}

bool Chooser::choose_window(Relation& relation, Join& join, Flow& flow) {
  const std::array sides{&flows_.at(relation.inputs[left_side]).times,
                         &flows_.at(relation.inputs[right_side]).times};
  int64_t size = 0;
  std::erase_if(join.conditions, [&](const Syntax& condition) {
    const auto times = time_comparison(condition, relation, *sides[left_side], *sides[right_side]);
    if (!times || times->symbol != "=" || (times->is_exact() && !join.window) ||
        !times->left.window || times->left.window != times->right.window ||
        times->left.is_end != times->right.is_end ||
        join.window.value_or(*times->left.window) != times->left.window)
      return false;
    join.window = times->left.window;
    size = bound_around({}, *join.window, true).most;
    return true;
  });
  if (!join.window) return false;
  flow.times = times_of_pairs(join.kind, *sides[left_side], [&](Port side) {
    return sides[side]->moved(0, size - 1, join.window);
  });
  return true;
}

bool Chooser::choose_bounds(Relation& relation, Join& join, Flow& flow) {
  const TimeColumns& left = flows_.at(relation.inputs[left_side]).times;
  const TimeColumns& right = flows_.at(relation.inputs[right_side]).times;
  int64_t from = INT64_MIN;
  int64_t to = INT64_MAX;
  Syntaxes not_implied;
  for (const Syntax& condition : join.conditions) {
    const auto times = time_comparison(condition, relation, left, right);
    if (!times || !times->is_exact()) not_implied.push_back(condition);
    if (!times) continue;
    const std::string& symbol = times->symbol;
    if (symbol[0] != '>')
      from = std::max(from, times->left.least - times->right.most + (symbol == "<" ? 1 : 0));
    if (symbol[0] != '<')
      to = std::min(to, times->left.most - times->right.least - (symbol == ">" ? 1 : 0));
  }
  if (from < -max_join_reach || to > max_join_reach || from > max_join_reach ||
      to < -max_join_reach)
    return false;
  if (from <= to) join.conditions = std::move(not_implied);
  to = std::max(from, to);
  join.bounds = {Duration(from), Duration(to)};
  flow.times = times_of_pairs(join.kind, left, [&](Port side) {
    if (side == right_side)
      return right.moved(std::max<int64_t>(-to, 0), std::max<int64_t>(-from, 0));
    return left.moved(join.kind == JoinKind::inner ? std::max<int64_t>(from, 0) : 0,
                      std::max<int64_t>(to, 0));
  });
  return true;
}

// A lookup holds its stream back until its table has ended. So the table may not need, even through
// other lookups, a source that this stalls. Nor may another operator pause it for being far ahead.
// A table with watermarks is a stream, whose end EMIT CHANGES does not wait for.
bool Chooser::choose_lookup(Relation& relation, Join& join, Flow& flow) {
  const Flow& stream = flows_.at(relation.inputs[left_side]);
  const Flow& table = flows_.at(relation.inputs[right_side]);
  if (join.kind == JoinKind::full || relation.inputs[right_side]->live || table.has_changes ||
      (table.has_watermarks && (table.is_shared || is_emitted_)))
    return false;
  Sources seen = table.sources;
  for (std::vector needed(seen.begin(), seen.end()); !needed.empty();) {
    const size_t source = needed.back();
    needed.pop_back();
    if (stream.stalled.contains(source)) return false;
    for (const size_t further : awaited_[source]) {
      if (seen.insert(further).second) needed.push_back(further);
    }
  }
  for (const size_t source : stream.stalled)
    awaited_[source].insert(table.sources.begin(), table.sources.end());
  join.is_lookup = true;
  flow.stalled = stream.stalled;
  return true;
}

}  // namespace swell::sql
