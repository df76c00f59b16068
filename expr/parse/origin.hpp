// The text of an expression and the setting that holds it. Tokens, syntax and bound nodes all view
// this text, so a view is enough to say where a mistake is.
#pragma once

#include <memory>
#include <string>

#include "data/error.hpp"
#include "data/utf8.hpp"

namespace swell::expr {

// Copies share the text, which lives as long as any of them.
class Origin {
 public:
  Origin(std::string key, const std::string& text);

  const std::string& key() const { return key_; }
  Text text() const { return *text_; }

  // "PROBLEM at character N: ADVICE". `where` is a part of text().
  QueryError error(Text where, const std::string& problem, const std::string& advice) const;
  // Throws that.
  [[noreturn]] void refuse(Text where, const std::string& problem, const std::string& advice) const;

 private:
  std::string key_;
  std::shared_ptr<const std::string> text_;
};

// From the start of one part of a text to the end of a later one.
inline Text spanning(Text first, Text last) {
  const char* start = first.data();
  return {start, static_cast<size_t>(last.data() - start) + last.size()};
}

}  // namespace swell::expr
