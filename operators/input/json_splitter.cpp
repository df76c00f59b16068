#include "operators/input/json_splitter.hpp"

#include "operators/input/characters.hpp"

namespace swell {

size_t JsonSplitter::skip_gap(std::string_view bytes) {
  size_t at = 0;
  for (; at < bytes.size(); ++at) {
    if (bytes[at] == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
    } else if (!is_space(bytes[at]) && bytes[at] != ',') {
      break;
    }
  }
  return at;
}

std::optional<size_t> JsonSplitter::find_end(std::string_view bytes) {
  const bool is_scalar = bytes[0] != '{' && bytes[0] != '[';
  for (size_t& at = scanned_;; ++at) {
    // An escape may have taken it past the end.
    if (at >= bytes.size()) return std::nullopt;
    at = in_string_  ? find_any<'"', '\\', '\n'>(bytes, at)
         : is_scalar ? find_any<'"', ',', ']', '{', '\n'>(bytes, at)
                     : find_any<'"', '{', '}', '[', ']'>(bytes, at);
    if (at == bytes.size()) return std::nullopt;
    const char c = bytes[at];
    if (c == '\\') {
      ++at;
    } else if (c == '"' || in_string_) {
      in_string_ = !in_string_;
    } else if (is_scalar) {
      if (at > 0) return at;
    } else if (c == '}' || c == ']') {
      open_.pop_back();
      if (open_.empty()) return at + 1;
    } else if (c == '{' && open_.ends_with('{') && !trim(bytes.substr(0, at)).ends_with(':')) {
      return at;  // No key is an object, so this row was cut short and here is the next.
    } else {
      open_ += c;
    }
  }
}

void JsonSplitter::end_row() {
  scanned_ = 0;
  in_string_ = false;
  open_.clear();
}

bool starts_array_of_rows(std::string_view text) {
  text = trim(text);
  return text.starts_with('[') && trim(text.substr(1)).find_first_of("{[]") == 0;
}

bool leaves_object_open(std::string_view text) {
  text = trim(text);
  return text == "[" || (text.starts_with('{') && !JsonSplitter().find_end(text));
}

bool is_spread_json(std::string_view text, std::string_view lines) {
  lines = trim(lines);
  if (starts_array_of_rows(text) || lines == "[" || lines == "{") return true;
  const size_t second = next_line(lines);
  if (second == lines.npos || !leaves_object_open(lines.substr(0, second))) return false;
  // Or else the first line is a row that was cut short, and the second is the next.
  const auto end = JsonSplitter().find_end(lines);
  return lines[second] != '{' || (end && lines[*end - 1] == '}' && *end > next_line(lines, second));
}

}  // namespace swell
