// The keys that rows of JSON have used so far, as a tree that follows their nested objects.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace swell {

struct JsonKey {
  std::string text = {};
  std::string name = {};  // The keys from the root to here, joined by dots.
  JsonKey* parent = nullptr;
  std::vector<JsonKey*> children = {};  // In the order in which they were first seen.

  // For the tree's owner to set.
  bool opens = false;  // If the value is an object, its keys are wanted too.
  std::optional<size_t> slot = {};
  std::vector<size_t> markers = {};  // The slots of the objects that a value here shows to exist.
  bool reported = false;

  uint64_t last_visit = 0;  // For the walker, which counts keys to find one that is repeated.
  // For the tree. Rows mostly repeat one order of keys, so a guess spares most searches.
  JsonKey* likely_first = nullptr;
  JsonKey* likely_next = nullptr;
  std::map<std::string_view, JsonKey*> by_text = {};
  // The text and a quote, and which bytes those are. Zero if they do not fit.
  __uint128_t spelling = 0;
  __uint128_t spelling_mask = 0;

  std::vector<std::string> path() const;

  // True if `raw`, which has no escapes and is padded, starts with the text and a closing quote.
  bool is_spelt(const char* raw) const {
    if (spelling_mask == 0) return is_spelt_at_length(raw);
    __uint128_t found = 0;
    std::memcpy(&found, raw, sizeof found);
    return (found & spelling_mask) == spelling;
  }
  bool is_spelt_at_length(const char* raw) const;
};

class KeyTree {
 public:
  // Sets up a key that is new, and says whether to keep it. May throw.
  using Admit = std::function<bool(JsonKey&)>;

  explicit KeyTree(Admit admit) : admit_(std::move(admit)), keys_(1) {}

  JsonKey& root() { return keys_.front(); }

  // `previous` is the key before this one in its object, if any. Null if the key is not kept.
  JsonKey* child(JsonKey& parent, JsonKey* previous, std::string_view text) {
    JsonKey*& key = guess(parent, previous);
    if (!key || key->text != text) key = find_or_add(parent, text);
    return key;
  }

  static JsonKey*& guess(JsonKey& parent, JsonKey* previous) {
    return previous ? previous->likely_next : parent.likely_first;
  }

 private:
  JsonKey* find_or_add(JsonKey& parent, std::string_view text);

  Admit admit_;
  std::deque<JsonKey> keys_;  // A deque, so that pointers to keys stay valid.
};

}  // namespace swell
