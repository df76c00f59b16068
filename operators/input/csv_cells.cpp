#include "operators/input/csv_cells.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/data/limits.hpp"
#include "engine/data/suggestion.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/input_error.hpp"

namespace swell {
namespace {

size_t skip_spaces(std::string_view row, size_t at) {
  while (at < row.size() && row[at] == ' ') ++at;
  return at;
}

}  // namespace

std::span<const Cell> CsvCells::split(std::string_view row) {
  cells_.clear();
  unescaped_.clear();
  if (std::ranges::all_of(row, [](char c) { return c == ',' || is_space(c); })) return {};
  for (size_t at = 0; at <= row.size(); ++at) {
    if (cells_.size() == max_columns) {
      throw BadRow(fmt::format("the row has more than the limit of {} columns", max_columns));
    }
    if (const size_t first = skip_spaces(row, at); first < row.size() && row[first] == '"') {
      at = add_quoted(row, first);
    } else {
      const size_t end = find_any<','>(row, first);
      cells_.emplace_back() = {{row.data() + at, end - at},
                               end == at ? Cell::Kind::null : Cell::Kind::bare};
      at = end;
    }
  }
  return cells_;
}

// Returns where the cell ends.
size_t CsvCells::add_quoted(std::string_view row, size_t open) {
  const size_t first_quote = find_any<'"'>(row, open + 1);
  size_t close = first_quote;
  while (close + 1 < row.size() && row[close + 1] == '"') close = find_any<'"'>(row, close + 2);
  if (close == row.size()) {
    throw BadQuote(fmt::format("cell {} opens a quote that is never closed: {}", cells_.size() + 1,
                               quote(row.substr(open))));
  }
  const size_t end = skip_spaces(row, close + 1);
  if (end < row.size() && row[end] != ',') {
    throw BadQuote(fmt::format(
        "cell {} goes on after its closing quote: {}; a quote inside quotes must be doubled",
        cells_.size() + 1, quote(row.substr(open))));
  }
  const std::string_view text = row.substr(open + 1, close - open - 1);
  // With room for the whole row, the cells before this one never move.
  if (close != first_quote && unescaped_.capacity() < row.size()) unescaped_.reserve(row.size());
  cells_.push_back({close == first_quote ? text : unescape(text), Cell::Kind::quoted});
  return end;
}

std::string_view CsvCells::unescape(std::string_view text) {
  const size_t begin = unescaped_.size();
  for (size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1) unescaped_ += text[at];
  return std::string_view(unescaped_).substr(begin);
}

}  // namespace swell
