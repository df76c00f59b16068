// Gives each row with the start and the end of each window of time that holds it. A row with no
// time has null bounds if the windows tumble, and otherwise is in no window.
#pragma once

#include <memory>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"
#include "operators/window/window.hpp"

namespace swell {

struct AssignWindowsSpec {
  Window window;
  // The output's columns. The one at `start` and the next are the row's time, and become the
  // bounds.
  expr::BoundExpressions columns;
  size_t start;
};

std::unique_ptr<Operator> make_assign_windows(const AssignWindowsSpec& spec);

}  // namespace swell
