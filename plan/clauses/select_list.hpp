// A `select` list: its items as they were parsed, and the output columns that they are bound to.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "expr/bind/bound_expression.hpp"
#include "expr/parse/parser.hpp"

namespace swell {

struct Selected {
  expr::Origin origin;
  expr::SelectItem item;
  std::vector<std::string> path = {};  // With an alias: see Field::path.
};

// The functions in the result have yet to be checked. Throws QueryError.
std::vector<Selected> parse_select(const std::vector<std::string>& select,
                                   const expr::Externals& externals);
// Refuses an unknown function, or an aggregate. Throws QueryError.
void check_functions(const std::vector<Selected>& items);

// The output field of a value: the input's own field for a column, and otherwise one that is named
// by the value's text.
Field field_of(const expr::BoundExpression& value, const expr::Syntax& syntax, const Schema& input);

// The calls that add a field throw QueryError if its name is taken.
class SelectList {
 public:
  // `input` must outlive this.
  explicit SelectList(const Schema& input) : input_(input), scope_(input) {}

  // `key` is the setting to blame.
  void pass(size_t input_column, Field field, const std::string& key);
  // Any item but `*`.
  void add(const Selected& selected);
  // `*` stands for the first `starred` fields of the input. Gives true if there is one.
  bool add(const std::vector<Selected>& items, size_t starred);

  // After the fields.
  void pass_hidden(HiddenColumn role, size_t input_column);
  void pass_all_hidden();

  Schema schema(bool open = false) const { return {output_.fields, open, output_.hidden}; }
  const expr::BoundExpressions& columns() const { return columns_; }

 private:
  void add(expr::BoundExpression column, Field field, const std::string& key);

  const Schema& input_;
  expr::Scope scope_;
  Schema output_;
  expr::BoundExpressions columns_;
  std::unordered_set<std::string> names_;
};

}  // namespace swell
