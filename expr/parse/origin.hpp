// The text of an expression and the setting that holds it. Tokens, syntax and bound nodes all view
// this text, so a view is enough to say where a mistake is.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "data/error.hpp"
#include "data/utf8.hpp"

namespace swell::expr {

struct Function;

// What a text may name besides columns and built-in functions. Whoever runs the query gives these.
struct Externals {
  // A call of one of the `functions` has this before its name, so that it cannot be taken for a
  // built-in one.
  static constexpr Text function_prefix = "user.";

  std::map<std::string, std::string> parameters;  // By name, each as a literal of SQL.
  std::map<std::string, std::shared_ptr<const Function>, std::less<>> functions;  // In lower case.
};

// Copies share the text, which lives as long as any of them.
class Origin {
 public:
  Origin(std::string key, const std::string& text, Externals externals = {});
  // The whole of an SQL file. Its errors name the file, and show the line with a caret.
  static Origin of_script(std::string file, const std::string& text, Externals externals = {});

  const std::string& key() const { return key_; }
  Text text() const { return *text_; }
  const Externals& externals() const { return *externals_; }
  bool is_script() const { return line_starts_ != nullptr; }

  // These two are for a script. Lines count from 1.
  size_t line_of(Text where) const;
  // The line that holds `where`, and carets beneath that part of it.
  std::string excerpt(Text where) const;

  // "PROBLEM at character N: ADVICE". `where` is a part of text().
  QueryError error(Text where, const std::string& problem, const std::string& advice) const;
  // Throws that.
  [[noreturn]] void refuse(Text where, const std::string& problem, const std::string& advice) const;
  // For valid SQL that Swell lacks.
  [[noreturn]] void lacks(Text where, const std::string& feature, const std::string& hint) const;

 private:
  std::string key_;
  std::shared_ptr<const std::string> text_;
  std::shared_ptr<const Externals> externals_;
  std::shared_ptr<const std::vector<size_t>> line_starts_;
};

// The text from the start of `first` to the end of `last`, or just `first` if `last` is earlier.
inline Text spanning(Text first, Text last) {
  const char* start = first.data();
  if (last.data() < start) return first;
  return {start, static_cast<size_t>(last.data() - start) + last.size()};
}

}  // namespace swell::expr
