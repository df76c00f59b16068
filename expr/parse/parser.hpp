// Reads the text of an expression into syntax. It knows no columns and no functions.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "expr/parse/origin.hpp"
#include "expr/parse/syntax.hpp"
#include "expr/parse/token_stream.hpp"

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

// ASC or DESC, and NULLS FIRST or LAST, either of which may be left out.
SortOrder parse_sort_order(TokenStream& tokens, bool descending);

// What the parser of SQL adds to expressions. It reads from the same tokens.
class QuerySyntax {
 public:
  virtual ~QuerySyntax() = default;

  // Whether the next token is a bracket around a query.
  virtual bool at_subquery() const = 0;
  // These read a query in brackets, and what follows OVER. Each gives a number for it.
  virtual int64_t subquery() = 0;
  virtual int64_t window() = 0;
  // Each throws if the next token is such: a word that cannot start a value, or the start of some
  // SQL that Swell lacks.
  virtual void refuse_keyword() const = 0;
  virtual void refuse_missing_feature() const = 0;
};

// These read a part of a script, and stop where that ends. A sum has no looser operator.
Syntax parse_expression(TokenStream& tokens, QuerySyntax& sql);
Syntax parse_sum(TokenStream& tokens, QuerySyntax& sql);
Syntax parse_ordering(TokenStream& tokens, QuerySyntax& sql);

}  // namespace swell::expr
