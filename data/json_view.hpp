// Finds its way in JSON that has been checked already, as a `json` value has. Unlike a parser it
// builds nothing, and it keeps each number's digits. Bad JSON gives nonsense, and no crash.
#pragma once

#include <optional>
#include <string>

#include "data/layout.hpp"

namespace swell {

class JsonView {
 public:
  // In the order in which values of different kinds are sorted.
  enum class Kind : uint8_t { null, boolean, number, string, array, object };

  // One value, which may have spaces around it.
  explicit JsonView(Text json);

  Text text() const { return text_; }
  Kind kind() const;

  // A string's characters, and anything else as it is written. The result may view `unescaped`.
  Text as_text(std::string& unescaped) const;
  void append_without_spaces(std::string& out) const;

  // Goes through the items of an array, or the members of an object. Anything else has none.
  class Children {
   public:
    explicit Children(JsonView parent);

    bool next();
    JsonView key() const { return {key_, Trimmed()}; }  // In an object.
    JsonView value() const { return {value_, Trimmed()}; }

   private:
    Text rest_;
    bool has_keys_;
    Text key_;
    Text value_;
  };

  size_t count_children() const;
  // The first with that key.
  std::optional<JsonView> member(Text key) const;
  // From 0, or back from the end if it is negative.
  std::optional<JsonView> item(int64_t index) const;

 private:
  struct Trimmed {};
  JsonView(Text json, Trimmed) : text_(json) {}

  Text text_;
};

}  // namespace swell
