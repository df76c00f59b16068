#include "expr/parse/lexer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "data/ascii.hpp"
#include "data/suggestion.hpp"

namespace swell::expr {
namespace {

// Pairs of a spelling and its standard form. None starts a later one.
constexpr auto long_symbols = std::to_array<std::pair<Text, Text>>({{"->>", "->>"},
                                                                    {"->", "->"},
                                                                    {"<=", "<="},
                                                                    {">=", ">="},
                                                                    {"<>", "<>"},
                                                                    {"!=", "<>"},
                                                                    {"==", "="},
                                                                    {"||", "||"},
                                                                    {"::", "::"},
                                                                    {":=", ":="},
                                                                    {"=>", ":="},
                                                                    {"//", "//"},
                                                                    {"**", "^"},
                                                                    {"<<", "<<"},
                                                                    {">>", ">>"}});

// What other languages write, and what to write here.
constexpr auto foreign_symbols =
    std::to_array<std::pair<Text, Text>>({{"&&", "write AND"}, {"!", "write NOT"}});

// DuckDB's, which a script may not have.
struct MissingToken {
  Text start;
  const char* feature;
  const char* hint;
};

constexpr const char* escapes_hint = "write the characters themselves between plain quotes";
constexpr auto missing_tokens = std::to_array<MissingToken>({
    {"E'", "a string with escapes", escapes_hint},
    {"e'", "a string with escapes", escapes_hint},
    {"$$", "a string between dollars", "write it in single quotes, and double any within it"},
    {"#", "a column by its place", "write its name"},
    {"^@", "the operator ^@", "use starts_with"},
    {"~~", "the operator ~~", "write LIKE"},
});

// What a word processor or a web page puts in place of a quote.
constexpr auto curly_quotes = std::to_array<Text>({"‘", "’", "“", "”"});
constexpr Text no_break_space = "\u00a0";

bool is_word_byte(char c) {
  return is_digit(c) || is_letter(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

size_t word_end(Text text, size_t from) {
  while (from < text.size() && is_word_byte(text[from])) ++from;
  return from;
}

}  // namespace

Token Lexer::next() {
  skip_spaces_and_comments();
  if (rest_.empty()) return take(Token::Kind::end, 0, "");
  const char c = rest_[0];
  if (c == '\'' || c == '"' || c == '`') return quoted();
  if (is_digit(c) || (c == '.' && rest_.size() > 1 && is_digit(rest_[1]))) return number();
  size_t bytes = word_end(rest_, 0);
  if (origin_.is_script()) {
    bytes = std::min(bytes, rest_.substr(0, bytes).find(no_break_space));
    for (const auto& [start, feature, hint] : missing_tokens) {
      if (rest_.starts_with(start)) origin_.lacks(rest_.substr(0, start.size()), feature, hint);
    }
    for (const Text mark : curly_quotes) {
      if (rest_.starts_with(mark))
        origin_.refuse(rest_.substr(0, mark.size()), "a curly quote",
                       R"(write ' around a string, and " around a name)");
    }
  }
  return bytes > 0 ? word(bytes) : symbol();
}

// A member or a column may have a name such as $ref too.
Token Lexer::word(size_t bytes) {
  const auto& parameters = origin_.externals().parameters;
  const bool may_be_parameter =
      rest_[0] == '$' && !spanning(origin_.text(), rest_.substr(0, 1)).ends_with(".$");
  const auto found = may_be_parameter ? parameters.find(std::string(rest_.substr(1, bytes - 1)))
                                      : parameters.end();
  if (found == parameters.end())
    return take(Token::Kind::word, bytes, lower(rest_.substr(0, bytes)));
  const Origin literal("params." + found->first, found->second);
  Lexer tokens(literal);
  Token first = tokens.next();
  const bool is_string =
      first.kind == Token::Kind::string && tokens.next().kind == Token::Kind::end;
  return is_string ? take(first.kind, bytes, std::move(first.value))
                   : take(Token::Kind::parameter, bytes, found->second);
}

void Lexer::skip_spaces_and_comments() {
  while (!rest_.empty()) {
    if (is_space(rest_[0])) {
      rest_.remove_prefix(1);
    } else if (origin_.is_script() && rest_.starts_with(no_break_space)) {
      rest_.remove_prefix(no_break_space.size());
    } else if (rest_.starts_with("--")) {
      const Text ends = origin_.is_script() ? "\r\n" : "\n";
      rest_.remove_prefix(std::min(rest_.find_first_of(ends), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      skip_comment();
    } else {
      return;
    }
  }
}

// In a script, as in DuckDB, one comment may hold another.
void Lexer::skip_comment() {
  size_t end = 2;
  for (size_t depth = 1; depth > 0; ++end) {
    if (end >= rest_.size()) origin_.refuse(rest_, "unclosed comment", "expected '*/'");
    const Text pair = rest_.substr(end, 2);
    if (pair != "*/" && (pair != "/*" || !origin_.is_script())) continue;
    pair == "*/" ? --depth : ++depth;
    ++end;
  }
  rest_.remove_prefix(end);
}

Token Lexer::quoted() {
  const char mark = rest_[0];
  const auto kind = mark == '\'' ? Token::Kind::string : Token::Kind::quoted_name;
  std::string value;
  for (size_t i = 1; i < rest_.size(); ++i) {
    if (rest_[i] == mark) {
      ++i;  // A doubled mark stands for itself.
      if (!rest_.substr(i).starts_with(mark)) return take(kind, i, std::move(value));
    }
    value += rest_[i];
  }
  origin_.refuse(rest_, kind == Token::Kind::string ? "unclosed string" : "unclosed name",
                 std::string("expected a closing ") + mark);
}

// Takes all that clings to the digits, so that 5kg is one wrong number and not a number and a name.
Token Lexer::number() {
  size_t end = word_end(rest_, 0);
  const auto continue_after = [&](Text marks) {
    if (end < rest_.size() && marks.find(rest_[end]) != Text::npos) end = word_end(rest_, end + 1);
  };
  continue_after(".");
  if (rest_[end - 1] == 'e' || rest_[end - 1] == 'E') continue_after("+-");
  if (origin_.is_script()) end = std::min(end, rest_.substr(0, end).find(no_break_space));
  std::string digits(rest_.substr(0, end));
  std::erase(digits, '_');
  return take(Token::Kind::number, end, std::move(digits));
}

Token Lexer::symbol() {
  for (const auto& [spelling, standard] : long_symbols) {
    if (rest_.starts_with(spelling))
      return take(Token::Kind::symbol, spelling.size(), std::string(standard));
  }
  for (const auto& [spelling, advice] : foreign_symbols) {
    if (rest_.starts_with(spelling)) {
      origin_.refuse(rest_, "unexpected " + quote(spelling), std::string(advice));
    }
  }
  return take(Token::Kind::symbol, 1, std::string(1, rest_[0]));
}

Token Lexer::take(Token::Kind kind, size_t bytes, std::string value) {
  Token token{kind, rest_.substr(0, bytes), std::move(value)};
  rest_.remove_prefix(bytes);
  return token;
}

}  // namespace swell::expr
