// Regular expressions, by RE2, whose time is linear in the text.

#include <array>
#include <memory>

#include <re2/re2.h>

#include "data/suggestion.hpp"
#include "expr/functions/function.hpp"

namespace swell::expr {
namespace {

constexpr int max_group = 9;

RE2::Options options_from(std::optional<Text> letters) {
  if (!letters) throw Fault("the options must be a string in quotes");
  RE2::Options options;
  options.set_log_errors(false);
  for (const char letter : *letters) {
    if (letter == 'c' || letter == 'i') {
      options.set_case_sensitive(letter == 'c');
    } else if (letter == 'l') {
      options.set_literal(true);
    } else if (Text("smnp").find(letter) != Text::npos) {
      options.set_dot_nl(letter == 's');
    } else {
      throw Fault("the option " + quote({&letter, 1}) + " is none of c, i, l, m, n, p and s");
    }
  }
  return options;
}

// Compiles a constant pattern once, and any other when it differs from that of the row before.
class Regexp {
 public:
  Regexp(Constants constants, size_t options_at)
      : options_(options_from(options_at < constants.size() ? constants[options_at] : "")),
        constant_(constants[1]) {
    if (constant_) compile(*constants[1]);
  }

  bool matches(Text text, Text pattern) { return match(text, pattern, {}); }

  Text extract(Text text, Text pattern, int64_t group) {
    if (group < 0 || group > max_group) throw Fault("a group outside 0 to 9");
    const auto index = static_cast<size_t>(group);
    std::array<re2::StringPiece, max_group + 1> groups;
    if (!match(text, pattern, std::span(groups).first(index + 1))) return {};
    return {groups.at(index).data(), groups.at(index).size()};
  }

 private:
  void compile(Text pattern) {
    auto compiled = std::make_shared<const RE2>(std::string(pattern), options_);
    if (!compiled->ok()) throw Fault("a bad pattern (" + quote(compiled->error()) + ")");
    compiled_ = std::move(compiled);
  }

  bool match(Text text, Text pattern, std::span<re2::StringPiece> groups) {
    if (!constant_ && (!compiled_ || compiled_->pattern() != pattern)) compile(pattern);
    return compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED,
                            groups.data(), static_cast<int>(groups.size()));
  }

  RE2::Options options_;
  bool constant_;
  std::shared_ptr<const RE2> compiled_;  // Shared only because a kernel must be copyable.
};

Operation prepare_matches(Constants constants) {
  return {TypeId::boolean, by_row([regexp = Regexp(constants, 2)](Text text, Text pattern) mutable {
            return regexp.matches(text, pattern);
          })};
}

Operation prepare_extract(Constants constants) {
  Regexp regexp(constants, 3);
  if (constants.size() == 2) {
    return {TypeId::string, by_row([regexp](Text text, Text pattern) mutable {
              return regexp.extract(text, pattern, 0);
            })};
  }
  return {TypeId::string, by_row([regexp](Text text, Text pattern, int64_t group) mutable {
            return regexp.extract(text, pattern, group);
          })};
}

}  // namespace

Functions regexp_functions() {
  using enum TypeId;
  return {
      {"regexp_matches", {string, string}, {boolean}, prepare_matches},
      {"regexp_matches", {string, string, string}, {boolean}, prepare_matches},
      {"regexp_extract", {string, string}, {string}, prepare_extract},
      {"regexp_extract", {string, string, int64}, {string}, prepare_extract},
      {"regexp_extract", {string, string, int64, string}, {string}, prepare_extract},
  };
}

}  // namespace swell::expr
