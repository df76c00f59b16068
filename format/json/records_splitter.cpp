#include "format/json/records_splitter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {

std::optional<RowSplitter::Row> RecordsSplitter::next_row(std::string_view bytes, bool at_end) {
  if (bytes.empty() && at_end && std::exchange(depth_, 0) > 0)
    throw BadRow("the document is never closed, so the input may have been cut short");
  if (bytes.empty()) return std::nullopt;
  const std::optional<Row> row =
      in_records_ ? next_record(bytes, at_end) : Row{{}, pass_over(bytes)};
  if (row)
    lines_ended_ += static_cast<uint64_t>(std::ranges::count(bytes.substr(0, row->bytes), '\n'));
  return row;
}

std::optional<RowSplitter::Row> RecordsSplitter::next_record(std::string_view bytes, bool at_end) {
  if (!brackets_.in_row()) {
    const size_t gap = std::min(bytes.find_first_not_of(" \t\r\n,"), bytes.size());
    in_records_ = bytes[0] != ']';
    if (gap > 0 || !in_records_) return Row{{}, std::max<size_t>(gap, 1)};
  }
  const auto end = brackets_.find_end(bytes);
  if (end.value_or(bytes.size()) > max_row_bytes) refuse_length("; is a bracket never closed?");
  if (!end && !at_end) return std::nullopt;
  brackets_.end_row();
  return Row{bytes.substr(0, end.value_or(bytes.size())), end.value_or(bytes.size())};
}

// In an object, the last string before a bracket is that value's key.
size_t RecordsSplitter::pass_over(std::string_view bytes) {
  constexpr size_t longest_key = 1024;
  size_t at = 0;
  while (at < bytes.size() && !in_records_) {
    const char c = bytes[at++];
    if (in_string_) {
      in_string_ = is_escaped_ || c != '"';
      is_escaped_ = !is_escaped_ && c == '\\';
      if (in_string_ && last_string_.size() < longest_key) last_string_ += c;
    } else if (c == '{' || c == '}' || c == '[' || c == ']' || (depth_ == 0 && !is_padding(c))) {
      on_bracket(c);
    } else if (c == '"' || c == ',') {
      in_string_ = c == '"';
      last_string_.clear();
    }
  }
  return at;
}

void RecordsSplitter::on_bracket(char bracket) {
  const auto refuse = [this](const char* what) {
    throw InputError(fmt::format("{} under the key '{}'", what, fmt::join(path_, ".")), "records");
  };
  if (depth_ == 0 && bracket != '{') refuse("expected an object, with an array of rows");
  if (bracket == '}' || bracket == ']') {
    if (--depth_ == 0 && !std::exchange(has_records_, false)) refuse("the document has no array");
    matched_ = std::min(matched_, depth_ > 0 ? depth_ - 1 : 0);
    return;
  }
  const bool is_next = depth_ == matched_ + 1 && last_string_ == path_[matched_];
  const bool is_last = matched_ + 1 == path_.size();
  in_records_ = is_next && is_last && bracket == '[';
  has_records_ |= in_records_;
  if (is_next && !is_last && bracket == '{') ++matched_;
  if (!in_records_) ++depth_;
}

}  // namespace swell
