#include "format/json/json_splitter.hpp"

#include <algorithm>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {

size_t JsonBrackets::skip_gap(std::string_view bytes) {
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

std::optional<size_t> JsonBrackets::find_end(std::string_view bytes) {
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

void JsonBrackets::end_row() {
  scanned_ = 0;
  in_string_ = false;
  open_.clear();
}

std::optional<RowSplitter::Row> SpreadJsonSplitter::next_row(std::string_view bytes, bool at_end) {
  if (bytes.empty() && at_end && brackets_.close_array())
    throw BadRow("the array is never closed, so the input may have been cut short");
  if (bytes.empty()) return std::nullopt;
  Row row{{}, brackets_.in_row() ? 0 : brackets_.skip_gap(bytes)};
  if (row.bytes == 0) {
    const auto end = brackets_.find_end(bytes);
    if (end.value_or(bytes.size()) > max_row_bytes) refuse_length("; is a bracket never closed?");
    if (!end && !at_end) return std::nullopt;
    row.text = bytes.substr(0, end.value_or(bytes.size()));
    row.bytes = row.text.size();
    brackets_.end_row();
  }
  lines_ended_ += static_cast<uint64_t>(std::ranges::count(bytes.substr(0, row.bytes), '\n'));
  return row;
}

bool starts_array_of_rows(std::string_view text) {
  text = trim(text);
  return text.starts_with('[') && trim(text.substr(1)).find_first_of("{[]") == 0;
}

bool leaves_object_open(std::string_view text) {
  text = trim(text);
  return text == "[" || (text.starts_with('{') && !JsonBrackets().find_end(text));
}

bool is_spread_json(std::string_view text, std::string_view lines) {
  lines = trim(lines);
  if (starts_array_of_rows(text) || lines == "[" || lines == "{") return true;
  const size_t second = next_line(lines);
  if (second == lines.npos || !leaves_object_open(lines.substr(0, second))) return false;
  // Or else the first line is a row that was cut short, and the second is the next.
  const auto end = JsonBrackets().find_end(lines);
  return lines[second] != '{' || (end && lines[*end - 1] == '}' && *end > next_line(lines, second));
}

}  // namespace swell
