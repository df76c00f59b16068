// Gives a row for each item of a list.
#pragma once

#include <memory>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

struct UnnestSpec {
  // The output's columns, with the list at the place of its item, and without the index.
  expr::BoundExpressions columns;
  size_t list;
  bool has_index;    // It follows the item, and counts from 1.
  bool keeps_empty;  // A list that is empty or null gives one row, with a null item and index.
};

std::unique_ptr<Operator> make_unnest(const UnnestSpec& spec);

}  // namespace swell
