// Cuts the text of an expression into tokens, leaving out spaces and comments.
#pragma once

#include <string>

#include "expr/parse/origin.hpp"

namespace swell::expr {

struct Token {
  enum class Kind { word, quoted_name, string, number, parameter, symbol, end };

  Kind kind = Kind::end;
  Text text;  // As written.
  // A word in lower case, quoted text without its quotes, a number without its underscores, a
  // parameter's literal, or a symbol in its standard spelling. A parameter that is a string is a
  // token of that kind, so that it can be a path too.
  std::string value;

  // True for this keyword or symbol.
  bool is(Text spelling) const {
    return (kind == Kind::word || kind == Kind::symbol) && value == spelling;
  }
};

class Lexer {
 public:
  explicit Lexer(const Origin& origin) : origin_(origin), rest_(origin.text()) {}

  // Gives Kind::end for ever once the text runs out. Throws QueryError.
  Token next();

 private:
  void skip_spaces_and_comments();
  void skip_comment();
  Token quoted();
  Token number();
  Token word(size_t bytes);
  Token symbol();
  Token take(Token::Kind kind, size_t bytes, std::string value);

  const Origin& origin_;
  Text rest_;
};

}  // namespace swell::expr
