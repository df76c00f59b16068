// An expression as it was written, before any name or type is known. A run of operators of equal
// precedence is one node, so that only true nesting makes the tree deep.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "data/interval.hpp"
#include "data/items.hpp"
#include "data/schema.hpp"
#include "data/utf8.hpp"
#include "expr/parse/origin.hpp"

namespace swell::expr {

// What binding finds out about a column's name.
struct ColumnSlot {
  size_t index;
  DataType type;

  bool operator==(const ColumnSlot&) const = default;
};

// In SQL, what a column's name has been resolved to.
struct ColumnRef {
  size_t id;
  int level = 0;  // Above 0 for a column of an outer query, and below for one of a subquery.

  bool operator==(const ColumnRef&) const = default;
};

struct Syntax {
  // Each comment says what `name`, `value` and `operands` hold.
  enum class Kind : uint8_t {
    null,
    boolean,        // value
    integer,        // value
    decimal,        // value, unless it is whole and past int64; name is its digits
    string,         // name is the content
    interval,       // value, and an operand if that is to be multiplied by one
    column,         // name, with its dots, and its parts in names; once bound, value is its
                    // ColumnSlot
    call,           // name is a function's in lower case, or an operator such as "-" or "LIKE";
                    // value is true after DISTINCT; orderings and a filter follow the arguments
    ordering,       // one key of ORDER BY; value is its SortOrder
    filter,         // the condition of an aggregate
    frame,          // of OVER, as a call's last operand; name is "rows" or "range"; names says of
                    // each bound "preceding", "current" or "following"; an operand of each is its
                    // offset, or null if it has none; in SQL, value is only its window's number
    structure,      // names has one for each operand
    object,         // the same, and the first operand is the marker of a nested object
    arithmetic,     // two or more operands; names has an operator for each after the first
    concatenation,  // two or more operands
    comparison,     // name is one of = <> < <= > >=
    conjunction,    // two or more operands
    disjunction,    // two or more operands
    is_null,        // one operand
    is_distinct,    // two operands
    in,             // the subject, then the list
    between,        // the subject, low, high
    searched_case,  // condition, result, ..., and the ELSE result
    simple_case,    // the subject; then value, result, ..., and the ELSE result
    cast,           // value is the type, and name is how it was spelt
    try_cast,       // the same
    subquery,       // in SQL; value is its number; name is "value", "exists", or the symbol of a
                    // comparison of the operand with ANY of its rows
  };

  Kind kind = Kind::null;
  Text text = {};  // A part of the origin's.
  std::string name = {};
  std::variant<std::monostate, bool, int64_t, double, Interval, DataType, ColumnSlot, SortOrder,
               ColumnRef, HiddenColumn>
      value = {};
  std::vector<Syntax> operands = {};
  std::vector<std::string> names = {};
  size_t height = 0;  // The longest way down to a leaf.
};

// The value was given as $name, so it is neither a place in the select list nor a slip of the pen.
inline bool is_parameter(const Syntax& value) {
  return value.kind != Syntax::Kind::column && value.text.starts_with('$');
}

// Whether the two say the same, however they were spelt and spaced.
bool is_same(const Syntax& a, const Syntax& b);

// A parsed expression, and the text that its syntax views.
struct Expression {
  Origin origin;
  Syntax syntax;
};

// The column that the setting `key` names. The name is taken as it is, and not parsed.
inline Expression column_named(const std::string& name, const std::string& key) {
  const Origin origin(key, name);
  return {origin, {Syntax::Kind::column, origin.text(), name}};
}

// `.` takes a member by its name, which is written at `text`.
inline Syntax member_of(Syntax value, std::string name, Text text) {
  Syntax node{Syntax::Kind::call, text, "."};
  node.operands.push_back(std::move(value));
  node.operands.push_back({Syntax::Kind::string, text, std::move(name)});
  return node;
}

// `syntax` may be const or not.
void for_each_column(auto& syntax, const auto& visit) {
  if (syntax.kind == Syntax::Kind::column) visit(syntax);
  for (auto& operand : syntax.operands) for_each_column(operand, visit);
}

}  // namespace swell::expr
