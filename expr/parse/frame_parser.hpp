// Reads the frame of a window function: ROWS BETWEEN 2 PRECEDING AND CURRENT ROW.
#pragma once

#include <functional>

#include "expr/parse/syntax.hpp"
#include "expr/parse/token_stream.hpp"

namespace swell::expr {

// Parses from after OVER to its closing bracket. `offset` reads an expression. Throws QueryError.
Syntax parse_over(TokenStream& tokens, const std::function<Syntax()>& offset);

// The same, from ROWS or RANGE to the end of the bounds. Its text begins at `start`.
Syntax parse_frame(TokenStream& tokens, Text start, const std::function<Syntax()>& offset);

// The frame of a call that has none: from the first row to the last peer of the current one.
Syntax usual_frame(Text call);

}  // namespace swell::expr
