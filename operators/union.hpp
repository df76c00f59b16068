// Merges streams, giving the rows of each input the columns of the output.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

struct UnionInput {
  std::string name;  // For error messages.
  expr::BoundExpressions columns;
};

std::unique_ptr<Operator> make_union(const std::vector<UnionInput>& inputs);

}  // namespace swell
