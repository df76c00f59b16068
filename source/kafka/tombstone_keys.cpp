#include "source/kafka/tombstone_keys.hpp"

#include "data/ascii.hpp"
#include "data/json_string.hpp"
#include "data/spelling.hpp"
#include "format/cell/json_walker.hpp"

namespace swell {

TombstoneKeys::TombstoneKeys(const std::vector<std::string>& primary_key, const Schema& of_values) {
  for (const Field& field : of_values.fields) {
    const auto names_it = [&](const auto& name) { return equal_in_any_case(name, field.name); };
    if (std::ranges::any_of(primary_key, names_it)) columns_.push_back(field);
  }
}

bool TombstoneKeys::is_for(const RecordDecoder& values, Text key) const {
  return !columns_.empty() && !is_one_blob() && values.is_own_key(key);
}

Text TombstoneKeys::as_object(Text key) {
  if (columns_.empty()) return "{}";
  const bool is_in_json = !is_one_blob() && is_json(key);
  if (columns_.size() > 1 || (is_in_json && JsonView(key).member(columns_[0].name))) return key;
  std::string escaped;
  if (is_one_blob()) append_blob(escaped, key);
  append_json_string(object_ = "{", columns_[0].name);
  object_ += ':';
  if (is_in_json && key.starts_with('"')) {
    object_ += key;
  } else {
    append_json_string(object_, is_one_blob() ? escaped : key);
  }
  return object_ += '}';
}

}  // namespace swell
