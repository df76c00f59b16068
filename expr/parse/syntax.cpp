#include "expr/parse/syntax.hpp"

#include <algorithm>

namespace swell::expr {

bool is_same(const Syntax& a, const Syntax& b) {
  if (a.kind != b.kind || a.value != b.value || a.names != b.names) return false;
  // Intervals are equal if their lengths are, and yet a month does not add as 30 days do.
  if (const auto* first = std::get_if<Interval>(&a.value)) {
    const Interval second = std::get<Interval>(b.value);
    if (first->months != second.months || first->days != second.days) return false;
  }
  const bool name_is_spelling = std::holds_alternative<DataType>(a.value);
  return (name_is_spelling || a.name == b.name) &&
         std::ranges::equal(a.operands, b.operands, is_same);
}

}  // namespace swell::expr
