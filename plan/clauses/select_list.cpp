#include "plan/clauses/select_list.hpp"

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "expr/bind/compiler.hpp"

namespace swell {

std::vector<Selected> parse_select(const std::vector<std::string>& select,
                                   const expr::Externals& externals) {
  std::vector<Selected> items;
  for (const std::string& text : select) {
    const expr::Origin origin("select[" + std::to_string(items.size()) + "]", text, externals);
    items.push_back({origin, expr::parse_select_item(origin)});
  }
  return items;
}

void check_functions(const std::vector<Selected>& items) {
  for (const auto& [origin, item, path] : items) {
    if (item.expression) expr::check_functions(*item.expression, origin);
  }
}

Field field_of(const expr::BoundExpression& value, const expr::Syntax& syntax,
               const Schema& input) {
  if (const auto column = value.as_column()) return input.fields[*column];
  const bool is_name = syntax.kind == expr::Syntax::Kind::column;
  return {is_name ? syntax.name : std::string(syntax.text), value.type()};
}

void SelectList::pass(size_t input_column, Field field, const std::string& key) {
  add(expr::BoundExpression::column(input_, input_column), std::move(field), key);
}

void SelectList::add(const Selected& selected) {
  const auto& [origin, item, path] = selected;
  const auto value = expr::BoundExpression::value({origin, *item.expression}, scope_);
  add(value,
      item.alias ? Field{*item.alias, value.type(), path}
                 : field_of(value, *item.expression, input_),
      origin.key());
}

bool SelectList::add(const std::vector<Selected>& items, size_t starred) {
  bool has_star = false;
  for (const Selected& selected : items) {
    if (selected.item.expression) {
      add(selected);
      continue;
    }
    has_star = true;
    for (size_t i = 0; i < starred; ++i) pass(i, input_.fields[i], selected.origin.key());
  }
  return has_star;
}

void SelectList::add(expr::BoundExpression column, Field field, const std::string& key) {
  if (!names_.insert(field.name).second) {
    if (field.is_marker()) return;
    throw QueryError(key, "a second column named " + quote(field.name) +
                              ": give it another name with AS, or leave one out");
  }
  if (names_.size() > max_columns)
    throw QueryError(key, "too many columns: the limit is " + std::to_string(max_columns));
  output_.fields.push_back(std::move(field));
  columns_.push_back(std::move(column));
}

void SelectList::pass_hidden(HiddenColumn role, size_t input_column) {
  output_.hidden.push_back(role);
  columns_.push_back(expr::BoundExpression::column(input_, input_column));
}

void SelectList::pass_all_hidden() {
  for (const HiddenColumn role : input_.hidden) pass_hidden(role, *input_.find(role));
}

}  // namespace swell
