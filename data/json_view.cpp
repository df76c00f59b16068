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

// The length of the value that `json` starts with.
size_t value_length(Text json) {
  if (json[0] == '"') return string_end(json, 0);
  size_t at = 1;
  if (json[0] != '[' && json[0] != '{') {
    while (at < json.size() && json[at] != ',' && !is_json_space(json[at])) ++at;
    return at;
  }
  for (size_t depth = 1; depth > 0 && at < json.size();) {
    const char c = json[at];
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    at = c == '"' ? string_end(json, at) : at + 1;
  }
  return at;
}

// Passes over spaces, commas and colons first.
Text take_value(Text& json) {
  while (!json.empty() && (json[0] == ',' || json[0] == ':' || is_json_space(json[0])))
    json.remove_prefix(1);
  const Text value(json.data(), json.empty() ? 0 : value_length(json));
  json.remove_prefix(value.size());
  return value;
}

}  // namespace

JsonView::JsonView(Text json) : text_(json) {
  while (!text_.empty() && is_json_space(text_.front())) text_.remove_prefix(1);
  while (!text_.empty() && is_json_space(text_.back())) text_.remove_suffix(1);
}

JsonView::Kind JsonView::kind() const {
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

Text JsonView::as_text(std::string& unescaped) const {
  if (kind() != Kind::string) return text_;
  const Text inner = text_.substr(1, text_.size() - 2);
  if (inner.find('\\') == Text::npos) return inner;
  thread_local simdjson::dom::parser parser;
  unescaped.assign(text_).append(simdjson::SIMDJSON_PADDING, ' ');
  Text characters;
  if (parser.parse(unescaped.data(), text_.size(), false).get(characters)) return inner;
  return unescaped.assign(characters);
}

void JsonView::append_without_spaces(std::string& out) const {
  size_t from = 0;
  for (size_t at = 0; at < text_.size(); at = text_[at] == '"' ? string_end(text_, at) : at + 1) {
    if (!is_json_space(text_[at])) continue;
    out += text_.substr(from, at - from);
    from = at + 1;
  }
  out += text_.substr(from);
}

JsonView::Children::Children(JsonView parent) : has_keys_(parent.kind() == Kind::object) {
  if (parent.kind() >= Kind::array) rest_ = parent.text_.substr(1, parent.text_.size() - 2);
}

bool JsonView::Children::next() {
  if (has_keys_) key_ = take_value(rest_);
  value_ = take_value(rest_);
  return !value_.empty();
}

size_t JsonView::count_children() const {
  size_t count = 0;
  for (Children children(*this); children.next();) ++count;
  return count;
}

std::optional<JsonView> JsonView::member(Text key) const {
  thread_local std::string unescaped;
  for (Children members(*this); kind() == Kind::object && members.next();) {
    if (members.key().as_text(unescaped) == key) return members.value();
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
