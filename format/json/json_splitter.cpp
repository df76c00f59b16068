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
    } else if (!is_padding(bytes[at]) && bytes[at] != ',') {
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
    at = in_string_  ? find_any(bytes, at, {'"', '\\', '\n'})
         : is_scalar ? find_any(bytes, at, {'"', ',', ']', '{', '\n'})
                     : find_any(bytes, at, {'"', '{', '}', '[', ']'});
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

std::optional<RowSplitter::Row> JsonLineSplitter::next_row(std::string_view bytes, bool at_end) {
  gave_piece_ = undivided_ > 0;
  if (gave_piece_) return next_piece(bytes.substr(0, undivided_));
  return RowSplitter::next_row(bytes, at_end);
}

bool JsonLineSplitter::divide_line(size_t length) {
  if (gave_piece_) return false;
  go_on_after(line() - 1);
  undivided_ = length;
  return true;
}

RowSplitter::Row JsonLineSplitter::next_piece(std::string_view line) {
  const size_t gap = std::min(line.find_first_not_of(" \t\r,"), line.size());
  std::string_view text = line.substr(gap);
  if (text.starts_with('{'))
    text = text.substr(0, JsonBrackets().find_end(text).value_or(text.npos));
  undivided_ -= gap + text.size();
  return {text, gap + text.size()};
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

bool has_joined_objects(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{') || next_line(text) != text.npos) return false;
  const auto end = JsonBrackets().find_end(text);
  return end && trim(text.substr(*end)).starts_with('{');
}

bool looks_like_json(std::string_view text) {
  constexpr int most_lines = 200;
  int lead = 0;  // How many more lines are objects than are not.
  int lines = 0;
  for (size_t at = 0, end = 0; at < text.size() && lines < most_lines; at = end) {
    end = next_line(text, at);
    const std::string_view line = trim(text.substr(at, end - at));
    if (line.empty()) continue;
    ++lines;
    lead += line.starts_with("{\"") && (line.ends_with('}') || end == text.npos) ? 1 : -1;
  }
  if (lines > 0 && lead >= 0) return true;
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  // A header or a line of a log may start with a word in brackets.
  const std::string_view first = text.substr(0, next_line(text));
  const std::string_view rest =
      trim(first.substr(JsonBrackets().find_end(first).value_or(first.size())));
  return first.starts_with("{\"") || starts_array_of_rows(first) || rest.empty() || rest == ",";
}

bool is_spread_json(std::string_view text, std::string_view lines) {
  if (starts_array_of_rows(text) || (next_line(lines) == lines.npos && has_joined_objects(text)))
    return true;
  lines = trim(lines);
  if (lines == "[" || lines == "{") return true;
  const size_t second = next_line(lines);
  if (second == lines.npos || !leaves_object_open(lines.substr(0, second))) return false;
  if (lines[second] != '{') return true;
  // Either the first line is a row that was cut short, or the next ones are items of its array.
  if (const auto end = JsonBrackets().find_end(lines))
    return *end > second && lines[*end - 1] == '}';
  const size_t third = std::min(next_line(lines, second), lines.size());
  return trim(lines.substr(0, third)).ends_with(',') || trim(lines.substr(third)).starts_with(',');
}

}  // namespace swell
