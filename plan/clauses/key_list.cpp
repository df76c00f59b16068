#include "plan/clauses/key_list.hpp"

#include "expr/bind/compiler.hpp"
#include "plan/clauses/select_list.hpp"

namespace swell {
namespace {

// Nothing if the text is to be taken as a name, which may be a wrong one. `parse` gives an
// optional.
std::optional<expr::Syntax> unless_a_name(const expr::Origin& origin, const expr::Scope& scope,
                                          const auto& parse) {
  const std::string text(origin.text());
  if (scope.has_field(text)) return std::nullopt;
  try {
    std::optional<expr::Syntax> syntax = parse();
    bool reads_a_column = false;
    if (syntax) expr::for_each_column(*syntax, [&](const expr::Syntax&) { reads_a_column = true; });
    if (!reads_a_column) return std::nullopt;
    expr::check_functions(*syntax, origin);
    return syntax;
  } catch (const QueryError&) {
    // An empty input may be asked for any name.
    const bool goes_on_from_a_column = scope.has_field(text.substr(0, text.find_first_of(" ,")));
    if (scope.schema().open || (!goes_on_from_a_column && text.find_first_of("('`:") == text.npos))
      return std::nullopt;
    throw;
  }
}

}  // namespace

std::vector<KeyList::Bound> KeyList::bind(const Schema& input) const {
  const expr::Scope scope(input);
  std::vector<Bound> keys;
  for (const std::string& text : texts_) {
    expr::Expression key = expr::column_named(text, key_);
    expr::SelectItem item;
    const auto parse = [&] { return (item = expr::parse_select_item(key.origin)).expression; };
    if (auto syntax = unless_a_name(key.origin, scope, parse)) key.syntax = std::move(*syntax);
    const auto value = expr::BoundExpression::value(key, scope);
    keys.push_back({value, item.alias ? Field{*item.alias, value.type()}
                                      : field_of(value, key.syntax, input)});
  }
  return keys;
}

expr::BoundExpressions KeyList::bind_values(const Schema& input) const {
  expr::BoundExpressions values;
  for (const Bound& key : bind(input)) values.push_back(key.value);
  return values;
}

Ordering KeyList::bind_ordering(const Schema& input, SortOrder usual) const {
  const expr::Scope scope(input);
  Ordering ordering;
  for (const std::string& text : texts_) {
    expr::Expression key = expr::column_named(text, key_);
    const auto parsed = unless_a_name(
        key.origin, scope, [&] { return expr::parse_ordering(key.origin, usual.descending); });
    if (parsed) key.syntax = parsed->operands[0];
    if (!orders_.empty()) usual = orders_[ordering.orders.size()];
    ordering.values.push_back(expr::BoundExpression::value(key, scope));
    ordering.orders.push_back(parsed ? std::get<SortOrder>(parsed->value) : usual);
  }
  return ordering;
}

}  // namespace swell
