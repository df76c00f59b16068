#include "data/json_view.hpp"

#include <algorithm>

#include <simdjson.h>

namespace swell {

namespace {

constexpr bool is_json_space(char c) { return static_cast<unsigned char>(c) <= ' '; }

// Just past the quote that closes the string which opens at `at`.
size_t string_end(Text json, size_t at) {
  for (++at; at < json.size(); ++at) {
    if (json[at] == '"') return at + 1;
    if (json[at] == '\\') ++at;
  }
  return json.size();
}

constexpr bool opens_container(char c) { return c == '[' || c == '{'; }
constexpr bool closes_container(char c) { return c == ']' || c == '}'; }

// Passes over spaces, commas and colons first. Of an array or an object, this takes nothing and
// gives all the rest. Empty at the end of the parent.
[[gnu::always_inline]] inline Text take_scalar(Text& json) {
  while (!json.empty() && (json[0] == ',' || json[0] == ':' || is_json_space(json[0])))
    json.remove_prefix(1);
  if (json.empty() || closes_container(json[0])) return {};
  if (opens_container(json[0])) return json;
  size_t length = 1;
  if (json[0] == '"') {
    length = string_end(json, 0);
  } else {
    while (length < json.size() && json[length] != ',' && !closes_container(json[length]) &&
           !is_json_space(json[length]))
      ++length;
  }
  const Text scalar(json.begin(), json.begin() + length);
  json.remove_prefix(length);
  return scalar;
}

bool has_backslash(Text text) {
  constexpr size_t worth_a_call = 16;
  return text.size() < worth_a_call ? std::ranges::any_of(
                                          text, [](char c) { return c == '\\'; })
                                    : text.find('\\') != Text::npos;
}

}  // namespace

JsonView::JsonView(Text json) : text_(json) {
  while (!text_.empty() && is_json_space(text_.front())) text_.remove_prefix(1);
  while (!text_.empty() && is_json_space(text_.back())) text_.remove_suffix(1);
}

size_t JsonView::container_length(Text json) {
  size_t at = 1;
  for (size_t depth = 1; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') {
      at = string_end(json, at) - 1;
    } else if (opens_container(c)) {
      ++depth;
    } else if (closes_container(c) && --depth == 0) {
      return at + 1;
    }
  }
  return json.size();
}

Text JsonView::as_text(std::string& unescaped) const {
  if (kind() != Kind::string) return text();
  const Text inner = text_.substr(1, text_.size() - 2);
  if (!has_backslash(inner)) return inner;
  thread_local simdjson::dom::parser parser;
  unescaped.assign(text_).append(simdjson::SIMDJSON_PADDING, ' ');
  Text characters;
  if (parser.parse(unescaped.data(), text_.size(), false).get(characters)) return inner;
  return unescaped.assign(characters);
}

void JsonView::append_without_spaces(std::string& out) const {
  const Text json = text();
  size_t from = 0;
  for (size_t at = 0; at < json.size(); at = json[at] == '"' ? string_end(json, at) : at + 1) {
    if (!is_json_space(json[at])) continue;
    out += json.substr(from, at - from);
    from = at + 1;
  }
  out += json.substr(from);
}

JsonView::Children::Children(JsonView parent) : has_keys_(parent.kind() == Kind::object) {
  if (parent.kind() >= Kind::array) rest_ = parent.text_.substr(1);
}

bool JsonView::Children::next() {
  if (!value_.empty() && value_.data() == rest_.data())
    rest_.remove_prefix(container_length(rest_));
  if (has_keys_) key_ = take_scalar(rest_);
  value_ = take_scalar(rest_);
  return !value_.empty();
}

size_t JsonView::count_children() const {
  size_t count = 0;
  for (Children children(*this); children.next();) ++count;
  return count;
}

std::optional<JsonView> JsonView::member(Text key) const {
  if (kind() != Kind::object) return std::nullopt;
  thread_local std::string unescaped;
  for (Children members(*this); members.next();) {
    // Escapes only make a key longer.
    const JsonView found = members.key();
    if (found.text_.size() >= key.size() + 2 && found.as_text(unescaped) == key)
      return members.value();
  }
  return std::nullopt;
}

std::optional<JsonView> JsonView::item(int64_t index) const {
  if (kind() != Kind::array) return std::nullopt;
  if (index < 0) index += static_cast<int64_t>(count_children());
  for (Children items(*this); index >= 0 && items.next(); --index) {
    if (index == 0) return items.value();
  }
  return std::nullopt;
}

}  // namespace swell
