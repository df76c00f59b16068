// The frame of a window function, from its syntax. Each call may throw QueryError.
#pragma once

#include "operators/analytic/sequencer.hpp"

namespace swell {

// Checks the offsets, and widens `ahead` to cover the frame.
void look_ahead(const expr::Expression& frame, Lookahead& ahead);

std::array<FrameBound, 2> bind_frame(const expr::Expression& frame, const OverClause& clause);

}  // namespace swell
