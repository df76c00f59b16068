// Reads the text of an expression into syntax. It knows no columns and no functions.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "expr/parse/origin.hpp"
#include "expr/parse/syntax.hpp"

namespace swell::expr {

// One entry of a `select` list.
struct SelectItem {
  std::optional<Syntax> expression;  // Absent for `*`.
  std::optional<std::string> alias;
};

// Each throws QueryError, and its result views the text of `origin`.
Syntax parse_expression(const Origin& origin);
SelectItem parse_select_item(const Origin& origin);
// A key to sort by, of Kind::ordering. `descending` is for one that does not say.
Syntax parse_ordering(const Origin& origin, bool descending);

}  // namespace swell::expr
