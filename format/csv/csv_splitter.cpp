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
  if (scanned_ == 0) {
    after_quotes_ = 0;
    has_backslash_ = false;
  }
  size_t end = find_end(bytes);
  const bool in_doubt = (after_quotes_ > 0 || in_quotes_) &&
                        (!quoting_->knows_quote || (has_backslash_ && !quoting_->knows_escape));
  if (in_doubt) end = settle_quoting(bytes, at_end, end);
  const auto row = row_ending_at(end, bytes, at_end);
  if (row && lines_ended_ > line() && quoting_->doubts_lines)
    quoting_->doubt_lines_of(row->text, delimiter_);
  return row;
}

// Gives the row's end anew. A quote that is still open may close yet, unless it is long overdue.
size_t CsvSplitter::settle_quoting(std::string_view bytes, bool at_end, size_t end) {
  // A table of one column has a comma for its delimiter, and any lines would be regular in it.
  const bool is_overdue = lines_in_quotes() >= lines_in_a_suspect_quote &&
                          (delimiter_ != ',' || bytes.size() > max_row_bytes / 16);
  if (end == bytes.size() && !at_end && !is_overdue) return end;
  const std::string_view rows = bytes.substr(0, max_row_bytes);
  const bool all = at_end && rows.size() == bytes.size();
  if (has_backslash_ && !quoting_->knows_escape) quoting_->settle_escape(rows, all, delimiter_);
  if (!quoting_->knows_quote) {
    // With the lines of an overdue quote left out, nothing would speak against the quote.
    const bool gives_up = is_overdue && end == bytes.size();
    quoting_->settle_quote(gives_up ? rows.substr(0, rows.find_last_of("\r\n")) : rows,
                           all || gives_up, delimiter_);
  }
  go_on_after(line() - 1);
  after_quotes_ = 0;
  return find_end(bytes);
}

inline size_t CsvSplitter::find_end(std::string_view bytes) {
  const char quote = quoting_->quote;
  for (size_t block = scanned_; block < bytes.size(); block += block_bytes) {
    for (uint64_t found = matches_in_block(bytes, block, {quote, '\n', '\r'}); found;
         found &= found - 1) {
      const size_t at = block + static_cast<size_t>(std::countr_zero(found));
      if (bytes[at] == '\n' || bytes[at] == '\r') {
        if (!in_quotes_) return at;
        if (bytes[at] == '\r' || bytes[at - 1] != '\r') ++lines_ended_;
      } else if (!in_quotes_) {
        // A doubled quote closes and opens again. One in the middle of a bare cell is just text.
        in_quotes_ = at == after_quotes_ || starts_cell(bytes, at, delimiter_);
      } else if (!quoting_->is_escaped(bytes, at)) {
        in_quotes_ = false;
        after_quotes_ = at + 1;
        has_backslash_ |= bytes[at - 1] == '\\';
      }
    }
  }
  return bytes.size();
}

}  // namespace swell
