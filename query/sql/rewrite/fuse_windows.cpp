#include <algorithm>

#include "query/sql/rewrite/rewrite.hpp"

namespace swell::sql {

namespace {

bool reads_a_bound(const Columns& read, const AssignWindows& windows) {
  return read.contains(windows.start) || read.contains(windows.end);
}

// The windows below an aggregate, if nothing between the two has another reader or needs the
// bounds.
Relation* windows_below(Relation& aggregate, const Algebra::Readers& readers) {
  Columns read;
  for (const Definition& call : aggregate.as<Aggregate>()->calls) add_ids(call.value, read);
  for (Relation* below = aggregate.inputs[0]; readers.of(below) == 1; below = below->inputs[0]) {
    if (const auto* windows = below->as<AssignWindows>())
      return reads_a_bound(read, *windows) ? nullptr : below;
    if (!below->as<Compute>() && !below->as<Filter>()) break;
    read.merge(read_by(below->step));
  }
  return nullptr;
}

// A session is made of all the rows of its keys, before any filter.
bool has_whole_sessions(Relation& aggregate, const Relation& assigning, const KeyColumns& keys) {
  for (Relation* below = aggregate.inputs[0]; below != &assigning; below = below->inputs[0]) {
    if (below->as<Filter>()) return false;
  }
  const KeyColumns& own = std::get<AssignWindows>(assigning.step).keys;
  return Columns(keys.begin(), keys.end()) == Columns(own.begin(), own.end());
}

// Tumbling windows copy no row, and choose_operators() finds them even past a join.
void fuse(Relation& relation, const Algebra::Readers& readers) {
  Relation* assigning = windows_below(relation, readers);
  if (!assigning) return;
  Aggregate& aggregate = *relation.as<Aggregate>();
  const AssignWindows windows = *assigning->as<AssignWindows>();
  KeyColumns keys = aggregate.keys;
  if (std::erase(keys, windows.start) + std::erase(keys, windows.end) == 0) return;
  if (windows.window.kind == Window::Kind::session ? !has_whole_sessions(relation, *assigning, keys)
                                                   : windows.window.size == windows.window.every)
    return;
  aggregate = {keys, aggregate.calls, windows.window, {windows.start}, {windows.end}};
  assigning->step = Retime{.time = windows.time, .fused = windows};
}

// Each row meets the latest session of its keys that starts no later.
void join_to_sessions(Relation& relation, Algebra& algebra) {
  const AssignWindows windows = *relation.as<AssignWindows>();
  const Place place = relation.place;
  if (relation.live) {
    algebra.origin().lacks(place.text, "this use of SESSION on a live input",
                           "GROUP BY its bounds and just its keys, and filter the rows before it");
  }
  Relation* sessions = algebra.add(Retime{windows.time}, relation.inputs, place);
  sessions =
      algebra.add(Aggregate{windows.keys, {}, windows.window, {windows.start}, {windows.end}},
                  {sessions}, place);
  Join join{JoinKind::inner, {}, Join::AsOf{windows.time, ">=", column(windows.start, place.text)}};
  Definitions renamed;
  Columns columns{windows.start, windows.end};
  for (const ColumnId key : windows.keys) {
    const ColumnId id = algebra.new_column(algebra.name_of(key));
    renamed.push_back({id, column(key, place.text)});
    columns.insert(id);
    join.conditions.push_back(is_not_distinct(column(key, place.text), column(id, place.text)));
  }
  relation.inputs.push_back(
      algebra.project(sessions, std::move(renamed), std::move(columns), place));
  relation.step = std::move(join);
}

}  // namespace

void fuse_windows(Algebra& algebra) {
  const Algebra::Readers readers(algebra);
  const std::vector<Relation*> relations = algebra.in_flow_order();
  for (Relation* relation : relations) {
    if (relation->as<Aggregate>()) fuse(*relation, readers);
  }
  for (Relation* relation : relations) {
    const auto* windows = relation->as<AssignWindows>();
    if (windows && windows->window.kind == Window::Kind::session)
      join_to_sessions(*relation, algebra);
  }
}

}  // namespace swell::sql
