// What every sink that writes the names of its columns asks of them.
#pragma once

#include <set>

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

}  // namespace swell
