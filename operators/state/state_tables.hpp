// Names the columns of the tables that checkpoints hold, and says what their rows mean. An edited
// query resumes if these texts are the same, so they are part of the format.
#pragma once

#include <string>
#include <vector>

#include "engine/graph/saveable.hpp"
#include "expr/aggregates/states.hpp"
#include "operators/state/ordering.hpp"

namespace swell {

using StateColumns = std::vector<StateColumn>;

StateColumns operator+(StateColumns first, const StateColumns& second);

inline StateColumns number_columns(std::initializer_list<const char*> names) {
  StateColumns columns;
  for (const char* name : names) columns.push_back({name, Layout::int64});
  return columns;
}

// With its hidden columns.
StateColumns columns_of(const Schema& schema);
StateColumns columns_of(const States& states);
// `values` are bound to `input`, and each name starts with `what`.
StateColumns columns_of(const char* what, const expr::BoundExpressions& values,
                        const Schema& input);
inline StateColumns key_columns(const expr::BoundExpressions& keys, const Schema& input) {
  return columns_of("the key", keys, input);
}

std::string meaning_of(const Ordering& by, const Schema& input);

// A table whose first columns are the keys. That of a map has `more_identity` besides.
StateTable keyed_table(std::string name, StateTable::Kind kind, const StateColumns& keys,
                       const StateColumns& rest, std::string meaning = "",
                       uint32_t more_identity = 0);

// A column for each of `ids`, of what `number_of` gives for it.
Column number_column(Ids ids, Arena& arena, const auto& number_of) {
  const auto numbers = arena.allocate<int64_t>(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) numbers[i] = static_cast<int64_t>(number_of(ids[i]));
  return {Layout::int64, numbers.data()};
}

inline int64_t number_at(const Batch& rows, size_t column, size_t place) {
  return rows.columns[column].as<int64_t>()[rows.rows[place]];
}

inline Selection all_of(Ids ids) { return Selection::all(static_cast<uint32_t>(ids.size())); }

}  // namespace swell
