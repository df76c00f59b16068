// Follows each row with window functions of the rows around it, as SQL's OVER does. The second
// output is for late rows.
#pragma once

#include "operators/analytic/sequencer.hpp"

namespace swell {

struct OverSpec {
  OverClause clause;
  std::vector<WindowCall> calls;
  Lookahead ahead;
  // Computed from the input's fields, the result of each call, and the input's hidden columns.
  expr::BoundExpressions select;
};

std::unique_ptr<Operator> make_over(const OverSpec& spec);

}  // namespace swell
