// Gives a row for each item of a list. Several lists go side by side, and a short one gives nulls.
#pragma once

#include <memory>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

struct UnnestSpec {
  // The output's columns, with each list at the place of its item, and without the index.
  expr::BoundExpressions columns;
  size_t first_list;
  size_t lists;      // They are neighbours.
  bool has_index;    // It follows the items, and counts from 1.
  bool keeps_empty;  // A list that is empty or null gives one row, with a null item and index.
};

std::unique_ptr<Operator> make_unnest(const UnnestSpec& spec);

}  // namespace swell
