#include "format/cell/key_tree.hpp"

namespace swell {

std::vector<std::string> JsonKey::path() const {
  if (!parent) return {};
  std::vector<std::string> keys = parent->path();
  keys.push_back(text);
  return keys;
}

bool JsonKey::is_spelt_at_length(const char* raw) const {
  for (const char c : text) {
    if (c != *raw++ || c == '"') return false;
  }
  return *raw == '"';
}

JsonKey* KeyTree::find_or_add(JsonKey& parent, std::string_view text) {
  if (const auto found = parent.by_text.find(text); found != parent.by_text.end()) {
    return found->second;
  }
  JsonKey candidate{.text = std::string(text), .parent = &parent};
  candidate.name = parent.parent ? parent.name + '.' + candidate.text : candidate.text;
  if (!admit_(candidate)) return nullptr;
  JsonKey& key = keys_.emplace_back(std::move(candidate));
  if (text.size() < sizeof key.spelling && text.find('"') == text.npos) {
    std::memcpy(&key.spelling, (key.text + '"').data(), text.size() + 1);
    std::memset(&key.spelling_mask, 0xFF, text.size() + 1);
  }
  parent.children.push_back(&key);
  parent.by_text.emplace(key.text, &key);
  return &key;
}

}  // namespace swell
