#include "expr/parse/parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "data/decimal.hpp"
#include "data/limits.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "expr/parse/frame_parser.hpp"
#include "expr/parse/type_parser.hpp"

namespace swell::expr {
namespace {

using Kind = Syntax::Kind;

// How tightly an operator holds its operands, loosest first.
enum class Level {
  none,
  disjunction,
  conjunction,
  negation,
  test,
  comparison,
  membership,
  concatenation,  // And the operators of bits and of JSON.
  sum,
  product,
  power,
  time_zone,
  sign,
  postfix,
};

constexpr auto operator_levels = std::to_array<std::pair<Text, Level>>({
    {"or", Level::disjunction},
    {"and", Level::conjunction},
    {"is", Level::test},
    {"=", Level::comparison},
    {"<>", Level::comparison},
    {"<", Level::comparison},
    {"<=", Level::comparison},
    {">", Level::comparison},
    {">=", Level::comparison},
    {"not", Level::membership},
    {"in", Level::membership},
    {"between", Level::membership},
    {"like", Level::membership},
    {"ilike", Level::membership},
    {"||", Level::concatenation},
    {"&", Level::concatenation},
    {"|", Level::concatenation},
    {"<<", Level::concatenation},
    {">>", Level::concatenation},
    {"->", Level::concatenation},
    {"->>", Level::concatenation},
    {"+", Level::sum},
    {"-", Level::sum},
    {"*", Level::product},
    {"/", Level::product},
    {"%", Level::product},
    {"//", Level::product},
    {"^", Level::power},
    {"at", Level::time_zone},
    {"::", Level::postfix},
    {"[", Level::postfix},
    {".", Level::postfix},
});

constexpr auto reserved_words =
    std::to_array<Text>({"and", "as", "between", "else", "end", "from", "ilike", "in", "is", "like",
                         "or", "then", "when"});

constexpr const char* lists_hint = "unnest the list, and gather its items again with list()";

// One level of nesting can hold an operator of each precedence. Only a run of postfix operators,
// which nests with no brackets, makes a tree higher than this.
constexpr size_t max_height = max_nesting * static_cast<size_t>(Level::postfix);

Level level_of(const Token& token) {
  for (const auto& [spelling, level] : operator_levels) {
    if (token.is(spelling)) return level;
  }
  return Level::none;
}

Level tighter_than(Level level) { return static_cast<Level>(static_cast<int>(level) + 1); }

Syntax over(Syntax operand, Kind kind, std::string name = {}) {
  Syntax node{.kind = kind, .text = operand.text, .name = std::move(name)};
  node.operands.push_back(std::move(operand));
  return node;
}

// Gives a parameter's value the place of its name.
void adopt_literal(Syntax& value, Text name) {
  constexpr std::array literals{Kind::null,   Kind::boolean,  Kind::integer,   Kind::decimal,
                                Kind::string, Kind::interval, Kind::structure, Kind::cast};
  if (std::ranges::count(literals, value.kind) == 0 &&
      (value.kind != Kind::call || value.name != "list_value"))
    throw QueryError("", "expected a literal, such as 5, 'text' or DATE '2024-03-10'");
  value.text = name;
  for (Syntax& operand : value.operands) adopt_literal(operand, name);
}

// Precedence climbing.
class Parser {
 public:
  explicit Parser(TokenStream& tokens, QuerySyntax* sql = nullptr) : in_(tokens), sql_(sql) {}

  Syntax nested(Level loosest = Level::disjunction) {
    return in_.nested([&] { return expression(loosest); });
  }

  Syntax ordering(bool descending) {
    const Text start = in_.token().text;
    Syntax node = over(nested(), Kind::ordering);
    node.value = parse_sort_order(in_, descending);
    return close(std::move(node), start);
  }

  Syntax whole_expression() {
    Syntax syntax = expression(Level::disjunction);
    in_.expect_end("an operator or the end");
    return syntax;
  }

  SelectItem select_item() {
    SelectItem item;
    if (in_.accept("*")) {
      in_.expect_end("nothing after *");
      return item;
    }
    item.expression = expression(Level::disjunction);
    if (in_.token().kind == Token::Kind::word && !in_.token().is("as") &&
        in_.ahead().kind == Token::Kind::end && item.expression->kind != Kind::column)
      in_.expected("AS before a name");
    if (in_.accept("as")) item.alias = column().name;
    in_.expect_end(item.alias ? "the end" : "an operator, AS or the end");
    return item;
  }

  Syntax whole_ordering(bool descending) {
    Syntax key = ordering(descending);
    in_.expect_end("an operator, ASC, DESC, NULLS or the end");
    return key;
  }

 private:
  // Completes a node that began at `start` and has just ended.
  Syntax close(Syntax node, Text start) const {
    node.text = spanning(start, in_.last());
    for (const Syntax& operand : node.operands) {
      node.height = std::max(node.height, operand.height + 1);
    }
    if (node.height > max_height) in_.too_deep();
    return node;
  }

  Syntax negated_if(bool negated, Syntax node) const {
    if (!negated) return node;
    const Text start = node.text;
    return over(close(std::move(node), start), Kind::call, "NOT");
  }

  Syntax expression(Level loosest) {
    const Text start = in_.token().text;
    Syntax left = close(operand(), start);
    while (next_level() >= loosest) left = close(operation(std::move(left)), start);
    return left;
  }

  Level next_level() const {
    if (in_.token().is("~"))
      in_.origin().refuse(in_.token().text, "unexpected '~'",
                          "write regexp_matches(text, pattern)");
    return in_.token().is("at") && !in_.ahead().is("time") ? Level::none : level_of(in_.token());
  }

  Syntax operation(Syntax left) {
    switch (const Level level = level_of(in_.token())) {
      case Level::disjunction:
        return run(over(std::move(left), Kind::disjunction), level);
      case Level::conjunction:
        return run(over(std::move(left), Kind::conjunction), level);
      case Level::concatenation:
        return run(
            over(std::move(left), in_.token().is("||") ? Kind::concatenation : Kind::arithmetic),
            level);
      case Level::test:
        return test(std::move(left));
      case Level::comparison:
        return comparison(std::move(left));
      case Level::membership:
        return membership(std::move(left));
      case Level::time_zone:
        return at_time_zone(std::move(left));
      case Level::postfix:
        return postfix(std::move(left));
      default:
        return run(over(std::move(left), Kind::arithmetic), level);
    }
  }

  Syntax run(Syntax node, Level level) {
    while (level_of(in_.token()) == level &&
           in_.token().is("||") == (node.kind == Kind::concatenation)) {
      const Token symbol = in_.advance();
      if (node.kind == Kind::arithmetic) node.names.push_back(symbol.value);
      node.operands.push_back(expression(tighter_than(level)));
    }
    return node;
  }

  Syntax at_time_zone(Syntax time) {
    in_.advance();
    in_.advance();
    in_.expect("zone", "ZONE");
    Syntax node = over(expression(Level::sign), Kind::call, "timezone");
    node.operands.push_back(std::move(time));
    return node;
  }

  Syntax postfix(Syntax subject) {
    if (in_.accept("::")) return cast_to_type(std::move(subject), Kind::cast);
    if (in_.accept(".")) {
      std::string member = in_.name();
      return member_of(std::move(subject), std::move(member), in_.last());
    }
    in_.advance();
    const auto bound = [&](Text next, int64_t otherwise) {
      return in_.token().is(next)
                 ? Syntax{.kind = Kind::integer, .text = in_.last(), .value = otherwise}
                 : nested();
    };
    Syntax node = over(std::move(subject), Kind::call, "[]");
    node.operands.push_back(bound(":", 1));
    if (in_.accept(":")) node.operands.push_back(bound("]", -1));
    in_.expect("]", "']'");
    return node;
  }

  Syntax comparison(Syntax left) {
    Syntax node = over(std::move(left), Kind::comparison, in_.advance().value);
    const Token& next = in_.token();
    if (sql_ && (next.is("any") || next.is("some") || next.is("all")) && in_.ahead().is("("))
      return quantified(std::move(node));
    node.operands.push_back(expression(Level::membership));
    if (level_of(in_.token()) == Level::comparison) in_.expected("AND between two comparisons");
    return node;
  }

  // x > ALL (...) is NOT (x <= ANY (...)).
  Syntax quantified(Syntax comparison) {
    constexpr std::array<Text, 6> symbols{"=", "<>", "<", ">=", ">", "<="};  // Opposites in pairs.
    const bool all = in_.advance().is("all");
    if (!at_subquery())
      in_.origin().lacks(in_.last(), "ANY or ALL of a list", "use IN, or list_contains");
    const auto at =
        static_cast<size_t>(std::ranges::find(symbols, comparison.name) - symbols.begin());
    return negated_if(all,
                      subquery(std::move(comparison), std::string(symbols[all ? at ^ 1 : at])));
  }

  Syntax test(Syntax subject) {
    in_.advance();
    const bool negated = in_.accept("not");
    if (in_.accept("null") || in_.accept("unknown"))
      return negated_if(negated, over(std::move(subject), Kind::is_null));
    Syntax node = over(std::move(subject), Kind::is_distinct);
    if (in_.token().is("true") || in_.token().is("false")) {
      node.operands.push_back(operand());
      return negated_if(!negated, std::move(node));
    }
    in_.expect("distinct", "NULL, TRUE, FALSE or DISTINCT FROM");
    in_.expect("from", "FROM");
    node.operands.push_back(expression(Level::comparison));
    return negated_if(negated, std::move(node));
  }

  Syntax membership(Syntax subject) {
    const bool negated = in_.accept("not");
    Syntax node = over(std::move(subject), Kind::call);
    if (in_.accept("in")) {
      if (at_subquery()) {
        node = subquery(std::move(node), "=");
      } else if (in_.accept("(")) {
        node.kind = Kind::in;
        list(node);
        in_.expect(")", "',' or ')'");
      } else {
        if (in_.token().kind == Token::Kind::number || in_.token().kind == Token::Kind::string)
          in_.expected("'(' and a list");
        node.name = "list_contains";
        node.operands.insert(node.operands.begin(), expression(Level::concatenation));
      }
    } else if (in_.accept("between")) {
      node.kind = Kind::between;
      node.operands.push_back(expression(Level::concatenation));
      in_.expect("and", "AND");
      node.operands.push_back(expression(Level::concatenation));
    } else if (in_.token().is("like") || in_.token().is("ilike")) {
      node.name = in_.advance().is("like") ? "LIKE" : "ILIKE";
      node.operands.push_back(expression(Level::concatenation));
      if (in_.accept("escape")) node.operands.push_back(expression(Level::concatenation));
    } else {
      if (sql_) sql_->refuse_missing_feature();
      in_.expected(in_.token().is("null") ? "IS NOT NULL" : "IN, BETWEEN, LIKE or ILIKE");
    }
    return negated_if(negated, std::move(node));
  }

  void list(Syntax& node) {
    do {
      node.operands.push_back(nested());
    } while (in_.accept(","));
  }

  Syntax list_literal() {
    Syntax node{.kind = Kind::call, .name = "list_value"};
    if (!in_.token().is("]")) list(node);
    if (in_.token().is("for"))
      in_.origin().lacks(in_.token().text, "a list comprehension", lists_hint);
    in_.expect("]", "',' or ']'");
    return node;
  }

  // The members of {'a': 1} or of struct_pack(a := 1), and the bracket that closes them.
  Syntax structure(Text mark, Text closing) {
    Syntax node{.kind = Kind::structure};
    do {
      node.names.push_back(in_.token().kind == Token::Kind::string ? in_.advance().value
                                                                   : in_.name());
      if (!in_.accept(mark)) in_.expected(quote(mark) + " and a value");
      node.operands.push_back(nested());
    } while (in_.accept(","));
    if (!in_.accept(closing)) in_.expected("',' or " + quote(closing));
    return node;
  }

  // At its opening bracket.
  Syntax subquery(Syntax node, std::string name) {
    node.kind = Kind::subquery;
    node.name = std::move(name);
    node.value = sql_->subquery();
    return node;
  }

  bool at_subquery() const { return sql_ && sql_->at_subquery(); }

  Syntax bracketed() {
    Syntax inner = nested();
    if (sql_ && in_.token().is(",")) {
      in_.origin().lacks(in_.token().text, "a row of several values",
                         "make a struct of them, as in {a: a, b: b}; or use EXISTS in place of IN");
    }
    in_.expect(")", "')'");
    return inner;
  }

  Syntax operand() {
    if (in_.token().kind == Token::Kind::number) return number("");
    if (in_.token().kind == Token::Kind::string) return string();
    if (in_.token().kind == Token::Kind::parameter) return parameter();
    if (in_.token().kind == Token::Kind::word && !in_.ahead().is(".")) return word();
    if (in_.token().kind == Token::Kind::word || in_.token().kind == Token::Kind::quoted_name)
      return column();
    if (at_subquery()) return subquery({}, "value");
    if (in_.accept("(")) return bracketed();
    if (in_.accept("[")) return list_literal();
    if (in_.accept("{")) return structure(":", "}");
    if (in_.accept("~")) return over(nested(Level::sum), Kind::call, "~");
    if (!in_.token().is("-") && !in_.token().is("+")) in_.expected("a value");
    const std::string sign = in_.advance().value;
    // The least int64 can only be written with its sign.
    if (in_.token().kind == Token::Kind::number && !in_.ahead().is("::")) return number(sign);
    return over(nested(Level::sign), Kind::call, sign);
  }

  // The literal is parsed by itself, so it is one value whatever it holds.
  Syntax parameter() {
    const Token token = in_.advance();
    try {
      Syntax value = parse_expression(Origin("", token.value));
      adopt_literal(value, token.text);
      return value;
    } catch (const QueryError& error) {
      in_.origin().refuse(token.text, "bad value of " + std::string(token.text), error.what());
    }
  }

  Syntax word() {
    if (sql_ && in_.token().value.starts_with('$'))
      in_.origin().refuse(
          in_.token().text, "the parameter " + std::string(in_.token().text) + " has no value",
          "give it one with --param or `params`; a column of that name goes in double quotes");
    if (in_.ahead().is("(") && in_.origin().externals().functions.contains(in_.token().value))
      return call(Externals::function_prefix);
    if (in_.accept("null")) return {.kind = Kind::null};
    if (in_.token().is("true") || in_.token().is("false")) {
      const bool value = in_.advance().is("true");
      return {.kind = Kind::boolean, .text = in_.last(), .value = value};
    }
    if (in_.accept("not")) return over(nested(Level::negation), Kind::call, "NOT");
    if (in_.accept("case")) return choice();
    if (sql_ && in_.ahead().is("(") && in_.accept("exists")) {
      if (!at_subquery()) in_.expected("a subquery");
      return subquery({}, "exists");
    }
    if (sql_ && in_.ahead().is("[") && in_.accept("array")) return operand();
    if (sql_) refuse_missing_value();
    if (std::ranges::count(reserved_words, in_.token().value) > 0) {
      in_.expected("a value (a column of that name goes in backticks)");
    }
    const bool before_string = in_.ahead().kind == Token::Kind::string;
    if (in_.token().is("interval") &&
        (before_string || in_.ahead().kind == Token::Kind::number ||
         in_.ahead().kind == Token::Kind::parameter || in_.ahead().is("("))) {
      return interval();
    }
    const bool names_its_zone = sql_ && in_.token().is("timestamp") &&
                                (in_.ahead().is("with") || in_.ahead().is("without"));
    if (type_of(in_.token()) && (before_string || names_its_zone)) {
      Syntax node = cast_to_type({}, Kind::cast);
      if (in_.token().kind != Token::Kind::string) in_.expected("a string");
      node.operands[0] = string();
      return node;
    }
    return in_.ahead().is("(") ? call() : column();
  }

  void refuse_missing_value() const {
    const Token& word = in_.token();
    if (word.is("array") && in_.ahead().is("("))
      in_.origin().lacks(word.text, "ARRAY of a subquery", "write (SELECT list(x) FROM ...)");
    if (word.is("map") && in_.ahead().is("{"))
      in_.origin().lacks(word.text, "MAP", "use a struct, or JSON");
    if (TokenStream ahead = in_; ahead.accept("lambda") && ahead.ahead().is(":"))
      in_.origin().lacks(word.text, "a lambda", lists_hint);
    sql_->refuse_keyword();
  }

  Syntax number(const std::string& sign) {
    const std::string digits = in_.advance().value;
    if (const auto whole = parse_int64(sign + digits)) {
      return {.kind = Kind::integer, .text = in_.last(), .value = *whole};
    }
    if (std::ranges::all_of(digits, is_digit)) {
      if (decimal_type_of(digits))
        return {.kind = Kind::decimal, .text = in_.last(), .name = sign + digits};
      in_.origin().refuse(in_.last(), quote(in_.last()) + " has more than 38 digits",
                          "add .0 to make it a float64");
    }
    const auto value = parse_float64(sign + digits);
    if (!value) {
      in_.origin().refuse(
          in_.last(), "bad number " + quote(in_.last()),
          "expected a finite decimal (a name that starts with a digit goes in backticks)");
    }
    return {.kind = Kind::decimal, .text = in_.last(), .name = sign + digits, .value = *value};
  }

  Syntax string() {
    Token token = in_.advance();
    return {.kind = Kind::string, .text = token.text, .name = std::move(token.value)};
  }

  Syntax column() {
    Syntax node{.kind = Kind::column};
    do {
      if (sql_ && in_.token().is("*"))
        in_.origin().lacks(in_.token().text, "a table's * as a value", "name one of its columns");
      node.names.push_back(in_.name());
      node.name += (node.names.size() > 1 ? "." : "") + node.names.back();
    } while (in_.accept("."));
    if (sql_ && in_.token().is("(") && node.names.size() > 1)
      in_.origin().lacks(in_.last(), "a call after a dot", "write f(x) in place of x.f()");
    return node;
  }

  Syntax call(Text prefix = "") {
    Syntax node{.kind = Kind::call, .name = std::string(prefix) + in_.advance().value};
    in_.advance();
    if (node.name == "cast" || node.name == "try_cast") {
      Syntax subject = nested();
      in_.expect("as", "AS and a type");
      node = cast_to_type(std::move(subject), node.name == "cast" ? Kind::cast : Kind::try_cast);
      in_.expect(")", "')'");
    } else if (node.name == "extract") {
      if (in_.token().kind != Token::Kind::word && in_.token().kind != Token::Kind::string) {
        in_.expected("a part of a time, as in extract(year FROM x)");
      }
      node.operands.push_back(string());
      in_.expect("from", "FROM");
      node.operands.push_back(bracketed());
    } else if (node.name == "struct_pack") {
      return structure(":=", ")");
    } else if (node.name == "position") {
      node.operands.push_back(nested(Level::concatenation));
      in_.expect("in", "IN, as in position('@' IN address)");
      node.operands.insert(node.operands.begin(), bracketed());
      node.name = "strpos";
    } else {
      arguments(node);
      modifiers(node);
    }
    return node;
  }

  // The current word stands before a value, and so is a keyword and not a column.
  bool is_before_value() const {
    if (sql_ && (in_.token().is("all") || in_.token().is("distinct"))) return true;
    return in_.ahead().kind != Token::Kind::end && !in_.ahead().is(")") && !in_.ahead().is(",") &&
           !in_.ahead().is("order") && level_of(in_.ahead()) == Level::none;
  }

  void arguments(Syntax& call) {
    if (call.name == "trim") {
      trim_arguments(call);
    } else if (!(call.name == "count" && in_.accept("*")) && !in_.token().is(")")) {
      const bool may_be_distinct = is_before_value() || in_.ahead().is("[") || in_.ahead().is("at");
      if (!(is_before_value() && in_.accept("all")) && may_be_distinct && in_.accept("distinct"))
        call.value = true;
      list(call);
      if (call.name == "substring" && call.operands.size() == 1) substring_bounds(call);
      if (in_.accept("order")) {
        in_.expect("by", "BY");
        do {
          call.operands.push_back(ordering(false));
        } while (in_.accept(","));
      }
    }
    if (in_.token().is("ignore") && in_.ahead().is("nulls")) {
      in_.origin().refuse(in_.token().text, "IGNORE NULLS",
                          "it is not supported; the aggregates first and last pass over nulls");
    }
    if (sql_ && !in_.token().is(")")) sql_->refuse_missing_feature();
    in_.expect(")", "',' or ')'");
  }

  // substring(s FROM 2 FOR 3), where either part may be left out.
  void substring_bounds(Syntax& call) {
    if (in_.accept("from")) {
      call.operands.push_back(nested());
    } else if (in_.token().is("for")) {
      call.operands.push_back({.kind = Kind::integer, .text = in_.last(), .value = int64_t{1}});
    }
    if (in_.accept("for")) call.operands.push_back(nested());
  }

  // trim(s, '0'), or trim(LEADING '0' FROM s).
  void trim_arguments(Syntax& call) {
    if (is_before_value() && !in_.accept("both")) {
      call.name = in_.accept("leading") ? "ltrim" : in_.accept("trailing") ? "rtrim" : "trim";
    }
    if (!in_.token().is("from") && !in_.token().is(")")) list(call);
    if (in_.accept("from")) call.operands.insert(call.operands.begin(), nested());
  }

  // Reads the modifiers of an aggregate or a window function. Binding refuses them anywhere else.
  void modifiers(Syntax& call) {
    if (in_.token().is("filter") && in_.ahead().is("(")) {
      const Text start = in_.advance().text;
      in_.advance();
      in_.accept("where");
      call.operands.push_back(close(over(bracketed(), Kind::filter), start));
    }
    if (sql_ && in_.accept("over")) {
      const Text start = in_.last();
      call.operands.push_back(close({.kind = Kind::frame, .value = sql_->window()}, start));
    } else if (in_.ahead().is("(") && in_.accept("over")) {
      call.operands.push_back(parse_over(in_, [this] { return nested(Level::sum); }));
    }
  }

  Syntax cast_to_type(Syntax subject, Kind kind) {
    Syntax node = over(std::move(subject), kind);
    const Text start = in_.token().text;
    node.value = parse_type(in_);
    node.name = lower(spanning(start, in_.last()));
    return node;
  }

  Syntax choice() {
    Syntax node{.kind = in_.token().is("when") ? Kind::searched_case : Kind::simple_case};
    if (node.kind == Kind::simple_case) node.operands.push_back(nested());
    in_.expect("when", "WHEN");
    do {
      node.operands.push_back(nested());
      in_.expect("then", "THEN");
      node.operands.push_back(nested());
    } while (in_.accept("when"));
    const bool has_else = in_.accept("else");
    node.operands.push_back(has_else ? nested() : Syntax{.kind = Kind::null, .text = in_.last()});
    in_.expect("end", has_else ? "END" : "WHEN, ELSE or END");
    return node;
  }

  Syntax interval() {
    in_.advance();
    if (in_.accept("(")) {
      Syntax node = over(bracketed(), Kind::interval);
      node.value = length_of(unit());
      return node;
    }
    const Token amount = in_.advance();
    std::string spelling = amount.value;
    if (parse_float64(spelling)) {
      // SQL drops such a fraction in silence.
      if (unit() != Unit::second && !parse_int64(spelling)) {
        in_.origin().refuse(amount.text, "a fraction before a unit other than SECOND",
                            "put the unit inside the quotes, as in INTERVAL '1.5 hours'");
      }
      spelling += in_.last();
    }
    const auto length = parse_interval(spelling);
    if (!length) {
      in_.origin().refuse(amount.text, "bad interval " + quote(amount.value),
                          "expected one like INTERVAL '5' MINUTE or INTERVAL '1 day 2 hours'");
    }
    return {.kind = Kind::interval, .value = *length};
  }

  Unit unit() {
    if (in_.token().kind != Token::Kind::word) in_.expected("a unit, such as MINUTE");
    const auto unit = unit_named(in_.advance().value, Unit::millennium);
    if (!unit) {
      in_.origin().refuse(in_.last(), "unknown unit " + quote(in_.last()),
                          suggest(in_.last(), unit_names(Unit::millennium)));
    }
    return *unit;
  }

  TokenStream& in_;
  QuerySyntax* sql_;  // Null outside a script.
};

}  // namespace

Syntax parse_expression(const Origin& origin) {
  TokenStream tokens(origin);
  return Parser(tokens).whole_expression();
}

SelectItem parse_select_item(const Origin& origin) {
  TokenStream tokens(origin);
  return Parser(tokens).select_item();
}

Syntax parse_ordering(const Origin& origin, bool descending) {
  TokenStream tokens(origin);
  return Parser(tokens).whole_ordering(descending);
}

SortOrder parse_sort_order(TokenStream& tokens, bool descending) {
  SortOrder order{!tokens.accept("asc") && (tokens.accept("desc") || descending)};
  if (tokens.accept("nulls")) {
    order.nulls_first = tokens.accept("first");
    if (!order.nulls_first) tokens.expect("last", "FIRST or LAST");
  }
  return order;
}

Syntax parse_expression(TokenStream& tokens, QuerySyntax& sql) {
  return Parser(tokens, &sql).nested();
}

Syntax parse_sum(TokenStream& tokens, QuerySyntax& sql) {
  return Parser(tokens, &sql).nested(Level::sum);
}

Syntax parse_ordering(TokenStream& tokens, QuerySyntax& sql) {
  return Parser(tokens, &sql).ordering(false);
}

}  // namespace swell::expr
