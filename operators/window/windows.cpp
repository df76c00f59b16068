#include "operators/window/windows.hpp"

#include "data/column_builder.hpp"

namespace swell {

void Windows::accumulate(States& states, Ids groups, const Batch& rows) const {
  if (grouping_.phase != Phase::final)
    return states.add(groups, rows, grouping_.timed ? times_of(rows) : nullptr);
  states.absorb(groups, rows.columns.subspan(grouping_.keys.size()), rows.rows);
}

Batch Windows::results(const KeyTable& table, Ids keys, const States& states, Ids groups,
                       std::span<const Bounds> bounds) {
  const auto times = [&](auto time_of) {
    return build_column<EventTime>(Layout::int64, bounds.size(), arena_,
                                   [&](size_t i) { return std::optional(time_of(bounds[i])); });
  };
  const auto columns =
      arena_.allocate<Column>(first_key_column + grouping_.keys.size() + states.count() + 1);
  auto column = columns.begin();
  *column++ = times([](Bounds of) { return of.start; });
  *column++ = times([](Bounds of) { return of.end; });
  for (size_t i = 0; i < grouping_.keys.size(); ++i) *column++ = table.keys().take(i, keys, arena_);
  for (size_t i = 0; i < states.count(); ++i)
    *column++ = grouping_.phase == Phase::partial ? states[i].save(groups, arena_)
                                                  : states.results(i, groups, arena_);
  *column = times([](Bounds of) { return of.end - 1; });
  return arena_.seal(columns, Selection::all(static_cast<uint32_t>(keys.size())));
}

}  // namespace swell
