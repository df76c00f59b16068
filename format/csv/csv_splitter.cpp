#include "format/csv/csv_splitter.hpp"

#include "format/bytes/characters.hpp"

namespace swell {
namespace {

bool starts_cell(std::string_view row, size_t at, char delimiter) {
  while (at > 0 && row[at - 1] == ' ' && delimiter != ' ') --at;
  return at == 0 || row[at - 1] == delimiter;
}

}  // namespace

std::optional<RowSplitter::Row> CsvSplitter::next_row(std::string_view bytes, bool at_end) {
  if (scanned_ == 0) after_quotes_ = 0;
  return row_ending_at(find_end(bytes), bytes, at_end);
}

inline size_t CsvSplitter::find_end(std::string_view bytes) {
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
