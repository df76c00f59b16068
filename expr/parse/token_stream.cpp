#include "expr/parse/token_stream.hpp"

#include <utility>

#include "data/limits.hpp"
#include "data/suggestion.hpp"

namespace swell::expr {

Token TokenStream::advance() {
  last_ = token_.text;
  return std::exchange(token_, std::exchange(ahead_, lexer_.next()));
}

bool TokenStream::accept(Text spelling) {
  if (!token_.is(spelling)) return false;
  advance();
  return true;
}

void TokenStream::expect(Text spelling, const char* what) {
  if (!accept(spelling)) expected(what);
}

void TokenStream::expect_end(const std::string& what) const {
  if (token_.kind == Token::Kind::end) return;
  const bool word = token_.kind == Token::Kind::word;
  expected(what + (word ? " (a name with spaces goes in backticks)" : ""));
}

std::string TokenStream::name() {
  if (token_.kind == Token::Kind::word) return std::string(advance().text);
  if (token_.kind != Token::Kind::quoted_name) expected("a name");
  return advance().value;
}

void TokenStream::expected(const std::string& what) const {
  const bool ended = token_.kind == Token::Kind::end;
  const Text found = token_.kind == Token::Kind::string ? token_.value : token_.text;
  origin_.refuse(
      ended && origin_.is_script() && last_.data() ? last_.substr(last_.size()) : token_.text,
      "unexpected " + (ended ? "end" : quote(found)), "expected " + what);
}

void TokenStream::too_deep() const {
  origin_.refuse(last_, "too much nesting",
                 "the limit is " + std::to_string(max_nesting) + " levels");
}

}  // namespace swell::expr
