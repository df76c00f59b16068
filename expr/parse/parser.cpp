#include "expr/parse/parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "data/limits.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "expr/parse/lexer.hpp"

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
  concatenation,
  sum,
  product,
  sign,
  cast,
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
    {"+", Level::sum},
    {"-", Level::sum},
    {"*", Level::product},
    {"/", Level::product},
    {"%", Level::product},
    {"::", Level::cast},
});

constexpr auto reserved_words =
    std::to_array<Text>({"and", "as", "between", "else", "end", "from", "ilike", "in", "is", "like",
                         "or", "then", "when"});

constexpr auto sql_types = std::to_array<std::pair<Text, DataType>>({
    {"boolean", TypeId::boolean},
    {"bigint", TypeId::int64},
    {"integer", TypeId::int64},
    {"int", TypeId::int64},
    {"smallint", TypeId::int64},
    {"tinyint", TypeId::int64},
    {"int2", TypeId::int64},
    {"int4", TypeId::int64},
    {"int8", TypeId::int64},
    {"long", TypeId::int64},
    {"double", TypeId::float64},
    {"float", TypeId::float64},
    {"real", TypeId::float64},
    {"float4", TypeId::float64},
    {"float8", TypeId::float64},
    {"varchar", TypeId::string},
    {"text", TypeId::string},
    {"char", TypeId::string},
    {"character", TypeId::string},
    {"datetime", TypeId::timestamp},
    {"timestamptz", TypeId::timestamp},
    {"timestamp_ns", TypeId::timestamp},
});

// One level of nesting can hold an operator of each precedence. Only a run of postfix operators,
// which nests with no brackets, makes a tree higher than this.
constexpr size_t max_height = max_nesting * static_cast<size_t>(Level::cast);

Level level_of(const Token& token) {
  for (const auto& [spelling, level] : operator_levels) {
    if (token.is(spelling)) return level;
  }
  return Level::none;
}

Level tighter_than(Level level) { return static_cast<Level>(static_cast<int>(level) + 1); }

std::optional<DataType> type_of(const Token& token) {
  for (const auto& [name, type] : sql_types) {
    if (token.is(name)) return type;
  }
  return token.kind == Token::Kind::word ? type_named(token.value) : std::nullopt;
}

Syntax over(Syntax operand, Kind kind, std::string name = {}) {
  Syntax node{.kind = kind, .text = operand.text, .name = std::move(name)};
  node.operands.push_back(std::move(operand));
  return node;
}

// Precedence climbing, with one token of lookahead beyond the current one.
class Parser {
 public:
  explicit Parser(const Origin& origin)
      : origin_(origin), lexer_(origin), token_(lexer_.next()), ahead_(lexer_.next()) {}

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
    if (token_.kind == Token::Kind::word && !token_.is("as") && ahead_.kind == Token::Kind::end &&
        item.expression->kind != Kind::column)
      expected("AS before a name");
    if (accept("as")) item.alias = dotted_name();
    expect_end(item.alias ? "the end" : "an operator, AS or the end");
    return item;
  }

 private:
  Token advance() {
    last_ = token_.text;
    return std::exchange(token_, std::exchange(ahead_, lexer_.next()));
  }

  bool accept(Text spelling) {
    if (!token_.is(spelling)) return false;
    advance();
    return true;
  }

  [[noreturn]] void expected(const std::string& what) const {
    const bool ended = token_.kind == Token::Kind::end;
    const Text found = token_.kind == Token::Kind::string ? token_.value : token_.text;
    origin_.refuse(token_.text, "unexpected " + (ended ? "end" : quote(found)), "expected " + what);
  }

  void expect(Text spelling, const char* what) {
    if (!accept(spelling)) expected(what);
  }

  void expect_end(const std::string& what) const {
    if (token_.kind == Token::Kind::end) return;
    const bool word = token_.kind == Token::Kind::word;
    expected(what + (word ? " (a name with spaces goes in backticks)" : ""));
  }

  [[noreturn]] void too_deep() const {
    origin_.refuse(last_, "too much nesting",
                   "the limit is " + std::to_string(max_nesting) + " levels");
  }

  // Completes a node that began at `start` and has just ended.
  Syntax close(Syntax node, Text start) const {
    node.text = spanning(start, last_);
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
    const Text start = token_.text;
    Syntax left = close(operand(), start);
    while (level_of(token_) >= loosest) left = close(operation(std::move(left)), start);
    return left;
  }

  Syntax operation(Syntax left) {
    switch (const Level level = level_of(token_)) {
      case Level::disjunction:
        return run(over(std::move(left), Kind::disjunction), level);
      case Level::conjunction:
        return run(over(std::move(left), Kind::conjunction), level);
      case Level::concatenation:
        return run(over(std::move(left), Kind::concatenation), level);
      case Level::test:
        return test(std::move(left));
      case Level::comparison:
        return comparison(std::move(left));
      case Level::membership:
        return membership(std::move(left));
      case Level::cast:
        advance();
        return cast_to_type(std::move(left), Kind::cast);
      default:
        return run(over(std::move(left), Kind::arithmetic), level);
    }
  }

  Syntax run(Syntax node, Level level) {
    while (level_of(token_) == level) {
      const Token symbol = advance();
      if (node.kind == Kind::arithmetic) node.name += symbol.value;
      node.operands.push_back(expression(tighter_than(level)));
    }
    return node;
  }

  Syntax comparison(Syntax left) {
    Syntax node = over(std::move(left), Kind::comparison, advance().value);
    node.operands.push_back(expression(Level::membership));
    if (level_of(token_) == Level::comparison) expected("AND between two comparisons");
    return node;
  }

  Syntax test(Syntax subject) {
    advance();
    const bool negated = accept("not");
    if (accept("null")) return negated_if(negated, over(std::move(subject), Kind::is_null));
    Syntax node = over(std::move(subject), Kind::is_distinct);
    if (token_.is("true") || token_.is("false")) {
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
      node.kind = Kind::in;
      expect("(", "'(' and a list");
      list(node);
    } else if (accept("between")) {
      node.kind = Kind::between;
      node.operands.push_back(expression(Level::concatenation));
      expect("and", "AND");
      node.operands.push_back(expression(Level::concatenation));
    } else if (token_.is("like") || token_.is("ilike")) {
      node.name = advance().is("like") ? "LIKE" : "ILIKE";
      node.operands.push_back(expression(Level::concatenation));
      if (accept("escape")) node.operands.push_back(expression(Level::concatenation));
    } else {
      expected(token_.is("null") ? "IS NOT NULL" : "IN, BETWEEN, LIKE or ILIKE");
    }
    return negated_if(negated, std::move(node));
  }

  // One or more expressions, and the bracket that closes them.
  void list(Syntax& node) {
    do {
      node.operands.push_back(nested());
    } while (accept(","));
    expect(")", "',' or ')'");
  }

  Syntax bracketed() {
    Syntax inner = nested();
    expect(")", "')'");
    return inner;
  }

  Syntax operand() {
    if (token_.kind == Token::Kind::number) return number("");
    if (token_.kind == Token::Kind::string) return string();
    if (token_.kind == Token::Kind::word && !ahead_.is(".")) return word();
    if (token_.kind == Token::Kind::word || token_.kind == Token::Kind::quoted_name)
      return column();
    if (accept("(")) return bracketed();
    if (!token_.is("-") && !token_.is("+")) expected("a value");
    const std::string sign = advance().value;
    // The least int64 can only be written with its sign.
    if (token_.kind == Token::Kind::number && !ahead_.is("::")) return number(sign);
    return over(nested(Level::sign), Kind::call, sign);
  }

  Syntax word() {
    if (accept("null")) return {.kind = Kind::null};
    if (token_.is("true") || token_.is("false")) {
      const bool value = advance().is("true");
      return {.kind = Kind::boolean, .text = last_, .value = value};
    }
    if (accept("not")) return over(nested(Level::negation), Kind::call, "NOT");
    if (accept("case")) return choice();
    if (std::ranges::count(reserved_words, token_.value) > 0) {
      expected("a value (a column of that name goes in backticks)");
    }
    const bool before_string = ahead_.kind == Token::Kind::string;
    if (token_.is("interval") &&
        (before_string || ahead_.kind == Token::Kind::number || ahead_.is("("))) {
      return interval();
    }
    if (const auto type = type_of(token_); type && before_string) {
      advance();
      Syntax node = over(string(), Kind::cast);
      node.value = *type;
      return node;
    }
    return ahead_.is("(") ? call() : column();
  }

  Syntax number(const std::string& sign) {
    const std::string digits = advance().value;
    if (const auto whole = parse_int64(sign + digits)) {
      return {.kind = Kind::integer, .text = last_, .value = *whole};
    }
    if (std::ranges::all_of(digits, is_digit)) {
      origin_.refuse(last_, quote(last_) + " does not fit int64", "add .0 to make it a float64");
    }
    const auto value = parse_float64(sign + digits);
    if (!value) {
      origin_.refuse(
          last_, "bad number " + quote(last_),
          "expected a finite decimal (a name that starts with a digit goes in backticks)");
    }
    return {.kind = Kind::decimal, .text = last_, .value = *value};
  }

  Syntax string() {
    Token token = advance();
    return {.kind = Kind::string, .text = token.text, .name = std::move(token.value)};
  }

  Syntax column() { return {.kind = Kind::column, .name = dotted_name()}; }

  std::string dotted_name() {
    std::string name;
    while (true) {
      if (token_.kind != Token::Kind::word && token_.kind != Token::Kind::quoted_name) {
        expected("a name");
      }
      name += token_.kind == Token::Kind::word ? token_.text : token_.value;
      advance();
      if (!accept(".")) return name;
      name += '.';
    }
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
      if (token_.kind != Token::Kind::word && token_.kind != Token::Kind::string) {
        expected("a part of a time, as in extract(year FROM x)");
      }
      node.operands.push_back(string());
      expect("from", "FROM");
      node.operands.push_back(bracketed());
    } else if (node.name == "count" && accept("*")) {
      expect(")", "')'");
    } else if (!accept(")")) {
      const bool before_value = ahead_.kind != Token::Kind::end &&
                                level_of(ahead_) == Level::none && !ahead_.is(")") &&
                                !ahead_.is(",") && !ahead_.is(".");
      if (is_aggregate(node.name) && before_value && accept("distinct")) node.value = true;
      list(node);
    }
    return node;
  }

  Syntax cast_to_type(Syntax subject, Kind kind) {
    if (token_.kind != Token::Kind::word) expected("a type");
    const auto type = type_of(token_);
    if (!type) {
      origin_.refuse(token_.text, "unknown type " + quote(token_.text),
                     token_.is("decimal") || token_.is("numeric")
                         ? "there are no exact decimals, so use float64 and round(x, digits)"
                         : suggest(token_.value, type_names()));
    }
    advance();
    skip_type_modifiers(*type);
    Syntax node = over(std::move(subject), kind);
    node.value = *type;
    return node;
  }

  // SQL's longer spellings, which change nothing here.
  void skip_type_modifiers(DataType type) {
    if (type == TypeId::float64) accept("precision");
    if (type == TypeId::string) accept("varying");
    if (type == TypeId::string && accept("(")) {
      if (token_.kind != Token::Kind::number) expected("a length");
      advance();
      expect(")", "')'");
    }
    if (type == TypeId::timestamp && (accept("with") || accept("without"))) {
      expect("time", "TIME ZONE");
      expect("zone", "ZONE");
    }
  }

  Syntax choice() {
    Syntax node{.kind = token_.is("when") ? Kind::searched_case : Kind::simple_case};
    if (node.kind == Kind::simple_case) node.operands.push_back(nested());
    expect("when", "WHEN");
    do {
      node.operands.push_back(nested());
      expect("then", "THEN");
      node.operands.push_back(nested());
    } while (accept("when"));
    const bool has_else = accept("else");
    node.operands.push_back(has_else ? nested() : Syntax{.kind = Kind::null, .text = last_});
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
        origin_.refuse(amount.text, "a fraction before a unit other than SECOND",
                       "put the unit inside the quotes, as in INTERVAL '1.5 hours'");
      }
      spelling += last_;
    }
    const auto length = parse_interval(spelling);
    if (!length) {
      origin_.refuse(amount.text, "bad interval " + quote(amount.value),
                     "expected one like INTERVAL '5' MINUTE or INTERVAL '1 day 2 hours'");
    }
    return {.kind = Kind::interval, .value = *length};
  }

  Unit unit() {
    if (token_.kind != Token::Kind::word) expected("a unit, such as MINUTE");
    const auto unit = unit_named(advance().value, Unit::millennium);
    if (!unit) {
      origin_.refuse(last_, "unknown unit " + quote(last_),
                     suggest(last_, unit_names(Unit::millennium)));
    }
    return *unit;
  }

  const Origin& origin_;
  Lexer lexer_;
  Token token_;
  Token ahead_;
  Text last_;  // Of the token before token_.
  size_t nesting_ = 0;
};

}  // namespace

bool is_aggregate(Text function) { return std::ranges::count(aggregate_names, function) > 0; }

Syntax parse_expression(const Origin& origin) { return Parser(origin).whole_expression(); }

SelectItem parse_select_item(const Origin& origin) { return Parser(origin).select_item(); }

}  // namespace swell::expr
