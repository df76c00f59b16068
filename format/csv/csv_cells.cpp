#include "format/csv/csv_cells.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {

size_t CsvCells::skip_spaces(std::string_view row, size_t at) const {
  while (at < row.size() && row[at] == ' ' && delimiter_ != ' ') ++at;
  return at;
}

// For the cells of a block, and the last.
Cell* CsvCells::make_room(Cell* next) {
  const auto count = static_cast<size_t>(next - cells_.data());
  if (count > max_columns)
    throw BadRow(fmt::format("the row has more than the limit of {} columns", max_columns));
  cells_.resize(std::max(cells_.size(), count + block_bytes + 1));
  return &cells_[count];
}

std::span<const Cell> CsvCells::split(std::string_view row) {
  const char delimiter = delimiter_;
  const char mark = quoting_->quote;
  if (std::ranges::all_of(row, [=](char c) { return c == delimiter || is_padding(c); })) return {};
  unescaped_.clear();
  Cell* next = cells_.data();
  size_t start = 0;
  size_t quoted_from = SIZE_MAX;  // Only the first quote of a cell can open it.
  const auto add_bare = [&](size_t end) {
    if (spaced_ && start > 0 && start < end && row[start] == ' ') ++start;
    *next++ = {{row.data() + start, end - start},
               end == start ? Cell::Kind::null : Cell::Kind::bare};
    start = end + 1;
  };
  for (size_t block = 0; block < row.size(); block = std::max(block + block_bytes, start)) {
    if (cells_.data() + cells_.size() - next <= std::ptrdiff_t{block_bytes}) next = make_room(next);
    for (uint64_t found = matches_in_block(row, block, {delimiter, mark}); found;
         found &= found - 1) {
      const size_t at = block + static_cast<size_t>(std::countr_zero(found));
      if (at < start) continue;
      if (row[at] == delimiter) {
        add_bare(at);
      } else if (std::exchange(quoted_from, start) != start && skip_spaces(row, start) == at) {
        start = read_quoted(row, at, *next++) + 1;
      }
    }
  }
  if (start <= row.size()) add_bare(row.size());
  if (next - cells_.data() > std::ptrdiff_t{max_columns}) make_room(next);
  return {cells_.data(), next};
}

// Returns where the cell ends.
size_t CsvCells::read_quoted(std::string_view row, size_t open, Cell& cell) {
  const CsvQuoting& quoting = *quoting_;
  const size_t first_quote = find_any(row, open + 1, quoting.quote);
  size_t close = first_quote;
  while (close < row.size()) {
    const bool is_escaped = quoting.is_escaped(row, close);
    if (!is_escaped && (close + 1 == row.size() || row[close + 1] != quoting.quote)) break;
    close = find_any(row, close + (is_escaped ? 1 : 2), quoting.quote);
  }
  if (close == row.size()) {
    throw BadQuote(fmt::format(
        R"(cell {} opens a quote that is never closed: {}; if quotes are text, set "quote": "")",
        &cell - cells_.data() + 1, quote(row.substr(open))));
  }
  const size_t end = skip_spaces(row, close + 1);
  if (end < row.size() && row[end] != delimiter_) {
    throw BadQuote(fmt::format(
        R"(cell {} goes on after its closing quote: {}; a quote inside quotes must be doubled, unless "escape" or "quote" says otherwise)",
        &cell - cells_.data() + 1, quote(row.substr(open))));
  }
  const std::string_view text = row.substr(open + 1, close - open - 1);
  const bool is_plain =
      close == first_quote && (!quoting.escape || text.find(*quoting.escape) == text.npos);
  // With room for the whole row, the cells before this one never move.
  if (!is_plain && unescaped_.capacity() < row.size()) unescaped_.reserve(row.size());
  cell = {is_plain ? text : unescape(text), Cell::Kind::quoted};
  return end;
}

std::string_view CsvCells::unescape(std::string_view text) {
  const size_t begin = unescaped_.size();
  const auto is_special = [this](char c) { return c == quoting_->quote || c == quoting_->escape; };
  for (size_t at = 0; at < text.size(); ++at) {
    if (is_special(text[at]) && at + 1 < text.size() && is_special(text[at + 1])) ++at;
    unescaped_ += text[at];
  }
  return std::string_view(unescaped_).substr(begin);
}

}  // namespace swell
