// The tokens of a text, with one of lookahead beyond the current one. Parsers are built on this.
#pragma once

#include <string>

#include "data/limits.hpp"
#include "expr/parse/lexer.hpp"

namespace swell::expr {

// A copy reads on by itself, which serves to look further ahead. Every method may throw QueryError.
class TokenStream {
 public:
  explicit TokenStream(const Origin& origin)
      : origin_(origin), lexer_(origin), token_(lexer_.next()), ahead_(lexer_.next()) {}

  const Origin& origin() const { return origin_; }
  const Token& token() const { return token_; }
  const Token& ahead() const { return ahead_; }
  Text last() const { return last_; }  // The text of the token before the current one.

  Token advance();
  // Advances past this keyword or symbol, if it is next.
  bool accept(Text spelling);
  void expect(Text spelling, const char* what);
  void expect_end(const std::string& what) const;
  // A word as it is written, or a quoted name.
  std::string name();

  [[noreturn]] void expected(const std::string& what) const;
  [[noreturn]] void too_deep() const;

  // Calls `parse` one level of nesting further down.
  auto nested(const auto& parse) {
    if (++nesting_ > max_nesting) too_deep();
    auto parsed = parse();
    --nesting_;
    return parsed;
  }

 private:
  const Origin& origin_;
  Lexer lexer_;
  Token token_;
  Token ahead_;
  Text last_;
  size_t nesting_ = 0;
};

}  // namespace swell::expr
