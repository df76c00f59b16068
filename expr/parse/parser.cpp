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

// Precedence climbing.
class Parser : TokenStream {
 public:
  using TokenStream::TokenStream;

  Syntax whole_expression() {
    Syntax syntax = expression(Level::disjunction);
    expect_end("an operator or the end");
    return syntax;
  }

  SelectItem select_item() {
    SelectItem item;
    if (accept("*")) {
      expect_end("nothing after *");
      return item;
    }
    item.expression = expression(Level::disjunction);
    if (token().kind == Token::Kind::word && !token().is("as") &&
        ahead().kind == Token::Kind::end && item.expression->kind != Kind::column)
      expected("AS before a name");
    if (accept("as")) item.alias = dotted_name();
    expect_end(item.alias ? "the end" : "an operator, AS or the end");
    return item;
  }

  Syntax whole_ordering(bool descending) {
    Syntax key = ordering(descending);
    expect_end("an operator, ASC, DESC, NULLS or the end");
    return key;
  }

 private:
  // Completes a node that began at `start` and has just ended.
  Syntax close(Syntax node, Text start) const {
    node.text = spanning(start, last());
    for (const Syntax& operand : node.operands) {
      node.height = std::max(node.height, operand.height + 1);
    }
    if (node.height > max_height) too_deep();
    return node;
  }

  Syntax negated_if(bool negated, Syntax node) const {
    if (!negated) return node;
    const Text start = node.text;
    return over(close(std::move(node), start), Kind::call, "NOT");
  }

  Syntax nested(Level loosest = Level::disjunction) {
    if (++nesting_ > max_nesting) too_deep();
    Syntax syntax = expression(loosest);
    --nesting_;
    return syntax;
  }

  Syntax expression(Level loosest) {
    const Text start = token().text;
    Syntax left = close(operand(), start);
    while (next_level() >= loosest) left = close(operation(std::move(left)), start);
    return left;
  }

  Level next_level() const {
    if (token().is("~"))
      origin().refuse(token().text, "unexpected '~'", "write regexp_matches(text, pattern)");
    return token().is("at") && !ahead().is("time") ? Level::none : level_of(token());
  }

  Syntax operation(Syntax left) {
    switch (const Level level = level_of(token())) {
      case Level::disjunction:
        return run(over(std::move(left), Kind::disjunction), level);
      case Level::conjunction:
        return run(over(std::move(left), Kind::conjunction), level);
      case Level::concatenation:
        return run(over(std::move(left), token().is("||") ? Kind::concatenation : Kind::arithmetic),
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
    while (level_of(token()) == level && token().is("||") == (node.kind == Kind::concatenation)) {
      const Token symbol = advance();
      if (node.kind == Kind::arithmetic) node.names.push_back(symbol.value);
      node.operands.push_back(expression(tighter_than(level)));
    }
    return node;
  }

  Syntax at_time_zone(Syntax time) {
    advance();
    advance();
    expect("zone", "ZONE");
    Syntax node = over(expression(Level::sign), Kind::call, "timezone");
    node.operands.push_back(std::move(time));
    return node;
  }

  Syntax postfix(Syntax subject) {
    if (accept("::")) return cast_to_type(std::move(subject), Kind::cast);
    if (accept(".")) {
      std::string member = name();
      return member_of(std::move(subject), std::move(member), last());
    }
    advance();
    const auto bound = [&](Text next, int64_t otherwise) {
      return token().is(next) ? Syntax{.kind = Kind::integer, .text = last(), .value = otherwise}
                              : nested();
    };
    Syntax node = over(std::move(subject), Kind::call, "[]");
    node.operands.push_back(bound(":", 1));
    if (accept(":")) node.operands.push_back(bound("]", -1));
    expect("]", "']'");
    return node;
  }

  Syntax comparison(Syntax left) {
    Syntax node = over(std::move(left), Kind::comparison, advance().value);
    node.operands.push_back(expression(Level::membership));
    if (level_of(token()) == Level::comparison) expected("AND between two comparisons");
    return node;
  }

  Syntax test(Syntax subject) {
    advance();
    const bool negated = accept("not");
    if (accept("null")) return negated_if(negated, over(std::move(subject), Kind::is_null));
    Syntax node = over(std::move(subject), Kind::is_distinct);
    if (token().is("true") || token().is("false")) {
      node.operands.push_back(operand());
      return negated_if(!negated, std::move(node));
    }
    expect("distinct", "NULL, TRUE, FALSE or DISTINCT FROM");
    expect("from", "FROM");
    node.operands.push_back(expression(Level::comparison));
    return negated_if(negated, std::move(node));
  }

  Syntax membership(Syntax subject) {
    const bool negated = accept("not");
    Syntax node = over(std::move(subject), Kind::call);
    if (accept("in")) {
      if (accept("(")) {
        node.kind = Kind::in;
        list(node);
        expect(")", "',' or ')'");
      } else {
        if (token().kind == Token::Kind::number || token().kind == Token::Kind::string)
          expected("'(' and a list");
        node.name = "list_contains";
        node.operands.insert(node.operands.begin(), expression(Level::concatenation));
      }
    } else if (accept("between")) {
      node.kind = Kind::between;
      node.operands.push_back(expression(Level::concatenation));
      expect("and", "AND");
      node.operands.push_back(expression(Level::concatenation));
    } else if (token().is("like") || token().is("ilike")) {
      node.name = advance().is("like") ? "LIKE" : "ILIKE";
      node.operands.push_back(expression(Level::concatenation));
      if (accept("escape")) node.operands.push_back(expression(Level::concatenation));
    } else {
      expected(token().is("null") ? "IS NOT NULL" : "IN, BETWEEN, LIKE or ILIKE");
    }
    return negated_if(negated, std::move(node));
  }

  void list(Syntax& node) {
    do {
      node.operands.push_back(nested());
    } while (accept(","));
  }

  Syntax list_literal() {
    Syntax node{.kind = Kind::call, .name = "list_value"};
    if (!token().is("]")) list(node);
    expect("]", "',' or ']'");
    return node;
  }

  // The members of {'a': 1} or of struct_pack(a := 1), and the bracket that closes them.
  Syntax structure(Text mark, Text closing) {
    Syntax node{.kind = Kind::structure};
    do {
      node.names.push_back(token().kind == Token::Kind::string ? advance().value : name());
      if (!accept(mark)) expected(quote(mark) + " and a value");
      node.operands.push_back(nested());
    } while (accept(","));
    if (!accept(closing)) expected("',' or " + quote(closing));
    return node;
  }

  Syntax ordering(bool descending) {
    const Text start = token().text;
    Syntax node = over(nested(), Kind::ordering);
    SortOrder order{!accept("asc") && (accept("desc") || descending)};
    if (accept("nulls")) {
      order.nulls_first = accept("first");
      if (!order.nulls_first) expect("last", "FIRST or LAST");
    }
    node.value = order;
    return close(std::move(node), start);
  }

  Syntax bracketed() {
    Syntax inner = nested();
    expect(")", "')'");
    return inner;
  }

  Syntax operand() {
    if (token().kind == Token::Kind::number) return number("");
    if (token().kind == Token::Kind::string) return string();
    if (token().kind == Token::Kind::word && !ahead().is(".")) return word();
    if (token().kind == Token::Kind::word || token().kind == Token::Kind::quoted_name)
      return column();
    if (accept("(")) return bracketed();
    if (accept("[")) return list_literal();
    if (accept("{")) return structure(":", "}");
    if (accept("~")) return over(nested(Level::sum), Kind::call, "~");
    if (!token().is("-") && !token().is("+")) expected("a value");
    const std::string sign = advance().value;
    // The least int64 can only be written with its sign.
    if (token().kind == Token::Kind::number && !ahead().is("::")) return number(sign);
    return over(nested(Level::sign), Kind::call, sign);
  }

  Syntax word() {
    if (accept("null")) return {.kind = Kind::null};
    if (token().is("true") || token().is("false")) {
      const bool value = advance().is("true");
      return {.kind = Kind::boolean, .text = last(), .value = value};
    }
    if (accept("not")) return over(nested(Level::negation), Kind::call, "NOT");
    if (accept("case")) return choice();
    if (std::ranges::count(reserved_words, token().value) > 0) {
      expected("a value (a column of that name goes in backticks)");
    }
    const bool before_string = ahead().kind == Token::Kind::string;
    if (token().is("interval") &&
        (before_string || ahead().kind == Token::Kind::number || ahead().is("("))) {
      return interval();
    }
    if (type_of(token()) && before_string) {
      Syntax node = cast_to_type({}, Kind::cast);
      node.operands[0] = string();
      return node;
    }
    return ahead().is("(") ? call() : column();
  }

  Syntax number(const std::string& sign) {
    const std::string digits = advance().value;
    if (const auto whole = parse_int64(sign + digits)) {
      return {.kind = Kind::integer, .text = last(), .value = *whole};
    }
    if (std::ranges::all_of(digits, is_digit)) {
      if (decimal_type_of(digits))
        return {.kind = Kind::decimal, .text = last(), .name = sign + digits};
      origin().refuse(last(), quote(last()) + " has more than 38 digits",
                      "add .0 to make it a float64");
    }
    const auto value = parse_float64(sign + digits);
    if (!value) {
      origin().refuse(
          last(), "bad number " + quote(last()),
          "expected a finite decimal (a name that starts with a digit goes in backticks)");
    }
    return {.kind = Kind::decimal, .text = last(), .name = sign + digits, .value = *value};
  }

  Syntax string() {
    Token token = advance();
    return {.kind = Kind::string, .text = token.text, .name = std::move(token.value)};
  }

  Syntax column() { return {.kind = Kind::column, .name = dotted_name()}; }

  std::string dotted_name() {
    std::string dotted = name();
    while (accept(".")) (dotted += '.') += name();
    return dotted;
  }

  Syntax call() {
    Syntax node{.kind = Kind::call, .name = advance().value};
    advance();
    if (node.name == "cast" || node.name == "try_cast") {
      Syntax subject = nested();
      expect("as", "AS and a type");
      node = cast_to_type(std::move(subject), node.name == "cast" ? Kind::cast : Kind::try_cast);
      expect(")", "')'");
    } else if (node.name == "extract") {
      if (token().kind != Token::Kind::word && token().kind != Token::Kind::string) {
        expected("a part of a time, as in extract(year FROM x)");
      }
      node.operands.push_back(string());
      expect("from", "FROM");
      node.operands.push_back(bracketed());
    } else if (node.name == "struct_pack") {
      return structure(":=", ")");
    } else if (node.name == "position") {
      node.operands.push_back(nested(Level::concatenation));
      expect("in", "IN, as in position('@' IN address)");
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
    return ahead().kind != Token::Kind::end && !ahead().is(")") && !ahead().is(",") &&
           !ahead().is("order") && level_of(ahead()) == Level::none;
  }

  void arguments(Syntax& call) {
    if (call.name == "trim") {
      trim_arguments(call);
    } else if (!(call.name == "count" && accept("*")) && !token().is(")")) {
      const bool may_be_distinct = is_before_value() || ahead().is("[") || ahead().is("at");
      if (!(is_before_value() && accept("all")) && may_be_distinct && accept("distinct"))
        call.value = true;
      list(call);
      if (call.name == "substring" && call.operands.size() == 1) substring_bounds(call);
      if (accept("order")) {
        expect("by", "BY");
        do {
          call.operands.push_back(ordering(false));
        } while (accept(","));
      }
    }
    if (token().is("ignore") && ahead().is("nulls")) {
      origin().refuse(token().text, "IGNORE NULLS",
                      "Swell lacks it; the aggregates first and last pass over nulls");
    }
    expect(")", "',' or ')'");
  }

  // substring(s FROM 2 FOR 3), where either part may be left out.
  void substring_bounds(Syntax& call) {
    if (accept("from")) {
      call.operands.push_back(nested());
    } else if (token().is("for")) {
      call.operands.push_back({.kind = Kind::integer, .text = last(), .value = int64_t{1}});
    }
    if (accept("for")) call.operands.push_back(nested());
  }

  // trim(s, '0'), or trim(LEADING '0' FROM s).
  void trim_arguments(Syntax& call) {
    if (is_before_value() && !accept("both")) {
      call.name = accept("leading") ? "ltrim" : accept("trailing") ? "rtrim" : "trim";
    }
    if (!token().is("from") && !token().is(")")) list(call);
    if (accept("from")) call.operands.insert(call.operands.begin(), nested());
  }

  // Those of an aggregate or a window function, which binding refuses anywhere else.
  void modifiers(Syntax& call) {
    if (token().is("filter") && ahead().is("(")) {
      const Text start = advance().text;
      advance();
      accept("where");
      call.operands.push_back(close(over(bracketed(), Kind::filter), start));
    }
    if (ahead().is("(") && accept("over"))
      call.operands.push_back(parse_frame(*this, [this] { return nested(Level::sum); }));
  }

  Syntax cast_to_type(Syntax subject, Kind kind) {
    Syntax node = over(std::move(subject), kind);
    const Text start = token().text;
    node.value = parse_type(*this);
    node.name = lower(spanning(start, last()));
    return node;
  }

  Syntax choice() {
    Syntax node{.kind = token().is("when") ? Kind::searched_case : Kind::simple_case};
    if (node.kind == Kind::simple_case) node.operands.push_back(nested());
    expect("when", "WHEN");
    do {
      node.operands.push_back(nested());
      expect("then", "THEN");
      node.operands.push_back(nested());
    } while (accept("when"));
    const bool has_else = accept("else");
    node.operands.push_back(has_else ? nested() : Syntax{.kind = Kind::null, .text = last()});
    expect("end", has_else ? "END" : "WHEN, ELSE or END");
    return node;
  }

  Syntax interval() {
    advance();
    if (accept("(")) {
      Syntax node = over(bracketed(), Kind::interval);
      node.value = length_of(unit());
      return node;
    }
    const Token amount = advance();
    std::string spelling = amount.value;
    if (parse_float64(spelling)) {
      // SQL drops such a fraction in silence.
      if (unit() != Unit::second && !parse_int64(spelling)) {
        origin().refuse(amount.text, "a fraction before a unit other than SECOND",
                        "put the unit inside the quotes, as in INTERVAL '1.5 hours'");
      }
      spelling += last();
    }
    const auto length = parse_interval(spelling);
    if (!length) {
      origin().refuse(amount.text, "bad interval " + quote(amount.value),
                      "expected one like INTERVAL '5' MINUTE or INTERVAL '1 day 2 hours'");
    }
    return {.kind = Kind::interval, .value = *length};
  }

  Unit unit() {
    if (token().kind != Token::Kind::word) expected("a unit, such as MINUTE");
    const auto unit = unit_named(advance().value, Unit::millennium);
    if (!unit) {
      origin().refuse(last(), "unknown unit " + quote(last()),
                      suggest(last(), unit_names(Unit::millennium)));
    }
    return *unit;
  }

  size_t nesting_ = 0;
};

}  // namespace

Syntax parse_expression(const Origin& origin) { return Parser(origin).whole_expression(); }

SelectItem parse_select_item(const Origin& origin) { return Parser(origin).select_item(); }

Syntax parse_ordering(const Origin& origin, bool descending) {
  return Parser(origin).whole_ordering(descending);
}

}  // namespace swell::expr
