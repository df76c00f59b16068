#include "format/cell/key_tree.hpp"

namespace swell {

std::vector<std::string> JsonKey::path() const {
  if (!parent) return {};
  std::vector<std::string> keys = parent->path();
  keys.push_back(text);
  return keys;
}

JsonKey* KeyTree::find_or_add(JsonKey& parent, std::string_view text) {
  if (const auto found = parent.by_text.find(text); found != parent.by_text.end()) {
    return found->second;
  }
  JsonKey candidate{.text = std::string(text), .parent = &parent};
  candidate.name = parent.parent ? parent.name + '.' + candidate.text : candidate.text;
  if (!admit_(candidate)) return nullptr;
  JsonKey& key = keys_.emplace_back(std::move(candidate));
  parent.children.push_back(&key);
  parent.by_text.emplace(key.text, &key);
  return &key;
}

}  // namespace swell
