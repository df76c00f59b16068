#include "operators/input/row_splitter.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "data/limits.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/input_error.hpp"

namespace swell {
namespace {

bool starts_cell(std::string_view row, size_t at, char delimiter) {
  while (at > 0 && row[at - 1] == ' ' && delimiter != ' ') --at;
  return at == 0 || row[at - 1] == delimiter;
}

[[noreturn]] void refuse_length(const char* hint) {
  throw LongRow(
      fmt::format("the row is longer than the limit of {} MiB{}", max_row_bytes >> 20, hint));
}

}  // namespace

std::optional<RowSplitter::Row> RowSplitter::next(std::string_view bytes, bool at_end) {
  if (scanned_ == 0) line_ = lines_ended_ + 1;
  if (!bytes.empty() && std::exchange(after_cr_, false) && bytes[0] == '\n') return Row{{}, 1};
  const bool skipped = line_ <= skip_lines_;
  if (spread_ && !skipped) return next_value(bytes, at_end);
  if (bytes.empty()) return std::nullopt;

  scanned_ = skipped   ? find_any<'\n', '\r'>(bytes, scanned_)
             : is_csv_ ? find_csv_end(bytes)
                       : std::min(bytes.find('\n', scanned_), bytes.size());
  std::string_view text = bytes.substr(0, scanned_);
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (text.size() > max_row_bytes) refuse_length(in_quotes_ ? "; is a quote never closed?" : "");
  const bool ended = scanned_ < bytes.size();
  if (!ended && !at_end) return std::nullopt;

  const Row row{skipped ? std::string_view() : text, scanned_ + (ended ? 1 : 0)};
  after_cr_ = ended && bytes[scanned_] == '\r';
  ++lines_ended_;
  end_row();
  return row;
}

std::optional<RowSplitter::Row> RowSplitter::next_value(std::string_view bytes, bool at_end) {
  if (bytes.empty() && at_end && json_.close_array())
    throw BadRow("the array is never closed, so the input may have been cut short");
  if (bytes.empty()) return std::nullopt;
  Row row{{}, json_.in_row() ? 0 : json_.skip_gap(bytes)};
  if (row.bytes == 0) {
    const auto end = json_.find_end(bytes);
    if (end.value_or(bytes.size()) > max_row_bytes) refuse_length("; is a bracket never closed?");
    if (!end && !at_end) return std::nullopt;
    row.text = bytes.substr(0, end.value_or(bytes.size()));
    row.bytes = row.text.size();
    json_.end_row();
  }
  lines_ended_ += static_cast<uint64_t>(std::ranges::count(bytes.substr(0, row.bytes), '\n'));
  return row;
}

void RowSplitter::end_row() {
  scanned_ = after_quotes_ = 0;
  in_quotes_ = false;
}

size_t RowSplitter::find_csv_end(std::string_view bytes) {
  for (size_t at = scanned_;; ++at) {
    at = find_any<'"', '\n', '\r'>(bytes, at);
    if (at == bytes.size()) return at;
    if (bytes[at] != '"') {
      if (!in_quotes_) return at;
      if (bytes[at] == '\r' || bytes[at - 1] != '\r') ++lines_ended_;
    } else if (in_quotes_) {
      in_quotes_ = false;
      after_quotes_ = at + 1;
    } else {
      // A doubled quote closes and opens again. One in the middle of a bare cell is just text.
      in_quotes_ = at == after_quotes_ || starts_cell(bytes, at, delimiter_);
    }
  }
}

}  // namespace swell
