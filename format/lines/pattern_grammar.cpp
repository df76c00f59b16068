// Whole lines, and the groups of a regular expression.
#include <re2/re2.h>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "format/lines/line_grammar.hpp"

namespace swell {
namespace {

class WholeLine final : public LineGrammar {
 public:
  WholeLine() : LineGrammar({{"line", TypeId::string}}) {}

  std::span<const Cell> parse(Text line) override {
    cells[0] = {line, Cell::Kind::string};
    return cells;
  }
};

std::vector<Field> fields_of(const RE2& pattern) {
  std::vector<Field> fields;
  for (const auto& [number, name] : pattern.CapturingGroupNames()) fields.push_back({name});
  return fields;
}

class PatternGrammar final : public LineGrammar {
 public:
  explicit PatternGrammar(const std::string& pattern) : PatternGrammar(compiled(pattern)) {}

  std::span<const Cell> parse(Text line) override {
    if (!pattern_->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED,
                         groups_.data(), static_cast<int>(groups_.size())))
      throw BadRow(quote(line) + " does not match the pattern");
    for (size_t i = 0; i < cells.size(); ++i) {
      const re2::StringPiece group = groups_[numbers_[i]];
      cells[i] = group.empty() ? Cell() : Cell{{group.data(), group.size()}, Cell::Kind::bare};
    }
    return cells;
  }

 private:
  explicit PatternGrammar(std::unique_ptr<RE2> pattern)
      : LineGrammar(fields_of(*pattern)), pattern_(std::move(pattern)) {
    for (const auto& [number, name] : pattern_->CapturingGroupNames()) {
      if (pattern_->NamedCapturingGroups().at(name) != number)
        throw QueryError("pattern", "two groups are named " + quote(name));
      numbers_.push_back(static_cast<size_t>(number));
    }
    if (numbers_.empty())
      throw QueryError("pattern", R"(it has no named group, such as (?P<status>\d+))");
    groups_.resize(numbers_.back() + 1);
  }

  // Debian 12's RE2 knows only Python's spelling of a named group.
  static std::unique_ptr<RE2> compiled(std::string text) {
    RE2::GlobalReplace(&text, R"((^|[^\\])\(\?<(\w))", R"(\1(?P<\2)");
    auto pattern = std::make_unique<RE2>(text, RE2::Quiet);
    if (!pattern->ok()) throw QueryError("pattern", pattern->error());
    return pattern;
  }

  std::unique_ptr<RE2> pattern_;  // Threads that share one take turns at its cache.
  std::vector<size_t> numbers_;   // The number of each field's group in the pattern.
  std::vector<re2::StringPiece> groups_;
};

}  // namespace

std::unique_ptr<LineGrammar> make_whole_line_grammar() { return std::make_unique<WholeLine>(); }

MakeGrammar pattern_grammars(const std::string& pattern) {
  const PatternGrammar checked(pattern);
  return [pattern] { return std::make_unique<PatternGrammar>(pattern); };
}

}  // namespace swell
