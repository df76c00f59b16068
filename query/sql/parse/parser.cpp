#include "query/sql/parse/parser.hpp"

#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "expr/functions/function.hpp"
#include "expr/functions/manual.hpp"
#include "plan/clauses/window_list.hpp"
#include "query/sql/parse/keywords.hpp"

namespace swell::sql {

namespace {

void refuse_unknown_functions(const Syntax& syntax, const expr::Origin& origin) {
  const std::string& name = syntax.name;
  if (syntax.kind == Syntax::Kind::call && name != "NOT" && name != "unnest" &&
      name != "arrival_time" && !is_window_function(name) && !expr::find_function(name, origin))
    origin.lacks(syntax.text, "the function " + quote(name), expr::advice_on_function(name));
  for (const Syntax& operand : syntax.operands) refuse_unknown_functions(operand, origin);
}

}  // namespace

std::unique_ptr<const Script> parse_script(const expr::Origin& origin,
                                           const std::vector<std::string>& given_tables) {
  auto script = std::make_unique<Script>(origin);
  const Text text = origin.text();
  if (const size_t valid = expr::valid_bytes(text); valid < text.size())
    origin.refuse(origin.text().substr(valid, 1), "this is not UTF-8", "save the script as UTF-8");
  Parser(*script, given_tables).statements();
  return script;
}

Syntax Parser::expression() { return checked(expr::parse_expression(in_, *this)); }

// Functions need no schema, so a wrong one is found before a live source has given a row.
Syntax Parser::checked(Syntax syntax) const {
  refuse_unknown_functions(syntax, origin_);
  return syntax;
}

Syntaxes Parser::expressions() {
  Syntaxes list;
  do {
    list.push_back(expression());
  } while (in_.accept(","));
  return list;
}

Name Parser::name() {
  if (is_reserved(in_.token())) expected("a name (one that is a keyword goes in double quotes)");
  std::string name = in_.name();
  if (name.empty()) origin_.refuse(in_.last(), "an empty name", "write one between the quotes");
  return {std::move(name), in_.last()};
}

std::optional<Name> Parser::alias() {
  if (!in_.accept("as")) return is_bare_alias(in_.token()) ? std::optional(name()) : std::nullopt;
  const expr::Token& next = in_.token();
  const bool is_string = next.kind == expr::Token::Kind::string && !next.value.empty();
  if (next.is("from") || (!is_string && next.kind != expr::Token::Kind::word)) return name();
  std::string name = is_string ? in_.advance().value : in_.name();
  return Name{std::move(name), in_.last()};
}

std::vector<Name> Parser::names_in_brackets() {
  std::vector<Name> names;
  if (!in_.accept("(")) return names;
  do {
    names.push_back(name());
  } while (in_.accept(","));
  expect(")", "',' or ')'");
  return names;
}

void Parser::expect(Text spelling, const char* what) {
  if (!in_.accept(spelling)) expected(what);
}

void Parser::expected(const std::string& what) const {
  refuse_missing_feature();
  in_.expected(what);
}

}  // namespace swell::sql
