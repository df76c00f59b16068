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

  Text text() const { return runs_on_ ? text_.substr(0, container_length(text_)) : text_; }
  Kind kind() const {
    switch (text_.empty() ? 'n' : text_[0]) {
      case 'n':
        return Kind::null;
      case 't':
      case 'f':
        return Kind::boolean;
      case '"':
        return Kind::string;
      case '[':
        return Kind::array;
      case '{':
        return Kind::object;
      default:
        return Kind::number;
    }
  }

  // A string's characters, and anything else as it is written. The result may view `unescaped`.
  Text as_text(std::string& unescaped) const;
  void append_without_spaces(std::string& out) const;

  // Goes through the items of an array, or the members of an object. Anything else has none.
  class Children {
   public:
    explicit Children(JsonView parent);

    bool next();
    JsonView key() const { return {key_, false}; }  // In an object.
    JsonView value() const { return {value_, value_.data() == rest_.data()}; }

   private:
    // The unread text. It includes the current value only if that is an array or an object.
    Text rest_;
    bool has_keys_;
    Text key_;
    Text value_;
  };

  size_t count_children() const;
  // The first with that key.
  std::optional<JsonView> member(Text key) const;
  // `index` counts from 0, or back from the end if it is negative.
  std::optional<JsonView> item(int64_t index) const;

 private:
  JsonView(Text json, bool runs_on) : text_(json), runs_on_(runs_on) {}

  static size_t container_length(Text json);

  Text text_;
  // The text starts with an array or an object whose end has not been looked for. A path only
  // needs to go in, and so reads each byte once.
  bool runs_on_ = false;
};

}  // namespace swell
