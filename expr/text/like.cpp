// LIKE and ILIKE. A pattern is a list of pieces with % between them. Each piece matches a fixed
// number of characters, so its leftmost match is always the best, and nothing is ever tried again.

#include <string>
#include <vector>

#include "expr/functions/families.hpp"

namespace swell::expr {
namespace {

class Pattern {
 public:
  // Reuses the memory of the pattern before.
  void compile(Text pattern, Text escape) {
    bytes_.clear();
    is_wild_.clear();
    pieces_.assign(1, {});
    for (size_t i = 0; i < pattern.size(); ++i) {
      const bool escaped = !escape.empty() && pattern[i] == escape[0];
      if (escaped && ++i == pattern.size()) throw Fault("a pattern that ends with its escape");
      if (!escaped && pattern[i] == '%') {
        pieces_.push_back({.begin = bytes_.size()});
        continue;
      }
      const bool wild = !escaped && pattern[i] == '_';
      bytes_ += pattern[i];
      is_wild_.push_back(wild);
      pieces_.back().length += 1;
      pieces_.back().has_wild |= wild;
    }
  }

  bool matches(Text text) const {
    size_t at = match_at(pieces_.front(), text, 0);
    if (pieces_.size() == 1) return at == text.size();
    for (size_t i = 1; i + 1 < pieces_.size() && at != Text::npos; ++i) {
      at = match_from(pieces_[i], text, at);
    }
    if (at == Text::npos) return false;
    text.remove_prefix(at);
    const Piece& last = pieces_.back();
    if (!last.has_wild) return text.ends_with(bytes_of(last));
    const size_t tail = suffix_bytes(text, count_characters(bytes_of(last)));
    return match_at(last, text, text.size() - tail) == text.size();
  }

 private:
  struct Piece {
    size_t begin = 0;
    size_t length = 0;
    bool has_wild = false;
  };

  Text bytes_of(const Piece& piece) const { return Text(bytes_).substr(piece.begin, piece.length); }

  // Each gives where the match ends, or npos.
  size_t match_at(const Piece& piece, Text text, size_t at) const {
    for (size_t i = piece.begin; i < piece.begin + piece.length; ++i) {
      if (at == text.size() || (!is_wild_[i] && text[at] != bytes_[i])) return Text::npos;
      at += is_wild_[i] ? prefix_bytes(text.substr(at), 1) : 1;
    }
    return at;
  }

  size_t match_from(const Piece& piece, Text text, size_t at) const {
    if (!piece.has_wild) {
      at = search(text, bytes_of(piece), at);
      return at == Text::npos ? at : at + piece.length;
    }
    for (; at < text.size(); at += prefix_bytes(text.substr(at), 1)) {
      if (const size_t end = match_at(piece, text, at); end != Text::npos) return end;
    }
    return Text::npos;
  }

  std::string bytes_;
  std::vector<bool> is_wild_;  // For each byte, whether it is an unescaped _.
  std::vector<Piece> pieces_;
};

// Good until the next call.
Text folded_if(bool ignore_case, Text text) {
  if (!ignore_case) return text;
  std::string& out = blank_draft();
  append_lower(out, text);
  return out;
}

template <bool IgnoreCase>
Operation pattern_matching(CallSite& site) {
  const auto given = site.types.size() > 2 ? site.text(2) : Text();
  if (!given || given->size() > 1) throw Fault("ESCAPE takes one ASCII character, in quotes");
  const std::string escape(folded_if(IgnoreCase, *given));
  Pattern pattern;
  if (site.text(1)) {
    pattern.compile(folded_if(IgnoreCase, *site.text(1)), escape);
    return {TypeId::boolean,
            by_row([pattern](Text text) { return pattern.matches(folded_if(IgnoreCase, text)); })};
  }
  return {TypeId::boolean, by_row([pattern, escape](Text text, Text spelling) mutable {
            pattern.compile(folded_if(IgnoreCase, spelling), escape);
            return pattern.matches(folded_if(IgnoreCase, text));
          })};
}

}  // namespace

void add_like_functions(FunctionRegistry& all) {
  for (const size_t count : {2U, 3U}) {
    all["LIKE"].prepares(std::vector<DataType>(count, TypeId::string), pattern_matching<false>);
    all["ILIKE"].prepares(std::vector<DataType>(count, TypeId::string), pattern_matching<true>);
  }
}

}  // namespace swell::expr
