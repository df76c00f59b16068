// Reads the text of an expression into syntax. It knows no columns and no functions.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "expr/parse/origin.hpp"
#include "expr/parse/syntax.hpp"

namespace swell::expr {

inline constexpr auto aggregate_names =
    std::to_array<Text>({"count", "sum", "avg", "min", "max", "first", "last", "stddev"});

// By its name in lower case.
bool is_aggregate(Text function);

// One entry of a `select` list.
struct SelectItem {
  std::optional<Syntax> expression;  // Absent for `*`.
  std::optional<std::string> alias;
};

// Each throws QueryError, and its result views the text of `origin`.
Syntax parse_expression(const Origin& origin);
SelectItem parse_select_item(const Origin& origin);

}  // namespace swell::expr
