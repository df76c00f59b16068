#include "format/text/row_splitter.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {

std::optional<RowSplitter::Row> RowSplitter::next_row(std::string_view bytes, bool at_end) {
  if (cr_ends_lines_) return row_ending_at(find_any(bytes, scanned_, {'\n', '\r'}), bytes, at_end);
  return row_ending_at(std::min(bytes.find('\n', scanned_), bytes.size()), bytes, at_end);
}

std::optional<RowSplitter::Row> RowSplitter::skip_line(std::string_view bytes, bool at_end) {
  auto row = row_ending_at(find_any(bytes, scanned_, {'\n', '\r'}), bytes, at_end);
  if (row) row->text = {};
  return row;
}

void RowSplitter::refuse_length(const char* hint) {
  throw LongRow(
      fmt::format("the row is longer than the limit of {} MiB{}", max_row_bytes >> 20, hint));
}

}  // namespace swell
