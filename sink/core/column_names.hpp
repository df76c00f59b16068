// What sinks ask of their columns' names.
#pragma once

#include <set>

#include "data/ascii.hpp"
#include "data/error.hpp"
#include "data/schema.hpp"
#include "data/suggestion.hpp"

namespace swell {

inline void require_distinct_names(const Schema& schema) {
  std::set<std::string_view> names;
  for (const Field& field : schema.fields) {
    if (!names.insert(field.name).second)
      throw QueryError("input", "two columns are named " + quote(field.name) + "; rename one");
  }
}

// In any case, unless one has that very name. `key` is the setting that names it.
inline size_t column_named(const Schema& schema, const std::string& name, const std::string& key) {
  if (const auto exact = schema.find(name)) return *exact;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    if (equal_in_any_case(schema.fields[i].name, name)) return i;
  }
  throw QueryError(key, "there is no column " + quote(name) + "; " + suggest(name, schema.names()));
}

}  // namespace swell
