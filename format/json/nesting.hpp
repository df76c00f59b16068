// How the keys of nested objects become columns with dotted names.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "data/limits.hpp"
#include "data/schema.hpp"
#include "format/cell/key_tree.hpp"

namespace swell {

// Columns that the query lists and no sample has shown. Their dots are taken to mean nesting.
std::vector<Field> nested_by_dots(std::vector<Field> fields);
// The dotted names of the objects that hold these fields.
std::set<std::string> objects_around(std::span<const Field> fields);
// Appends a marker for each of those objects, as far as the limit on columns allows.
std::vector<Field> with_markers(std::vector<Field> fields);

// Keeps the keys that are remembered within the limits of one row.
class KeyBudget {
 public:
  bool take(const JsonKey& key) {
    // An object's first key takes the column of the object itself.
    if (!key.parent->parent || !key.parent->children.empty()) ++columns_;
    bytes_ += key.name.size();
    return columns_ <= max_columns && bytes_ <= max_row_bytes;
  }

 private:
  size_t columns_ = 0;
  size_t bytes_ = 0;
};

}  // namespace swell
