// Declares the keys of a query, cluster or experiment file: their types, limits and help. One
// declaration both checks a file and gives its JSON Schema, so the two cannot disagree, and the
// code that then reads a key need not repeat its limits.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plan/settings/setting.hpp"

namespace swell {

struct ValueType {
  // Throws UsageError unless the setting holds such a value.
  std::function<void(const Setting&)> check;
  // Its JSON Schema. Empty for a key that is known only in order to refuse it.
  std::function<Json()> schema;
  bool names_streams = false;  // The value is an input of a part, or a list of inputs.
};

struct Key {
  std::string name;
  ValueType type;
  std::string help;
  bool required = false;
  std::string needs = {};  // Another key, without which this one is refused.
};

using Keys = std::vector<Key>;

inline constexpr bool required = true;

Keys operator+(Keys keys, const Keys& more);

// The JSON Schema of a kind of file, as its text.
std::string json_schema(const std::string& title, const ValueType& root);

namespace value {

ValueType any();
ValueType boolean();
ValueType text();
ValueType path();
ValueType address();
ValueType stream();
ValueType choice(const Setting::Names& choices);
ValueType integer(uint64_t least, uint64_t most);
ValueType number(double least, double most);
ValueType duration(Duration least = {});
ValueType size(size_t least, size_t most);

// A list of at least one item.
ValueType list_of(const ValueType& item);
// One text, or a list of at least one; and the same where the list may be empty.
ValueType some_texts();
ValueType texts();
// A list is checked as `list`, or a string as `text`, and anything else as `otherwise`.
ValueType list_or(const ValueType& list, const ValueType& otherwise);
ValueType text_or(const ValueType& text, const ValueType& otherwise);

// An object with these keys and no others.
ValueType object(const Keys& keys);
// An object with any keys.
ValueType map_of(const ValueType& value);
// A map with at least one key.
ValueType filled_map_of(const ValueType& value);

// An object whose key `type` says which other keys it has.
struct Case {
  std::string type;
  std::string help;
  Keys keys;
};
ValueType by_type(const std::vector<Case>& cases);

// A whole file, which may also state its `version`, and a `$schema` for an editor.
ValueType document(const Keys& keys);

ValueType refused(const std::string& why);

}  // namespace value

}  // namespace swell
