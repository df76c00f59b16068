#include "format/csv/csv_quoting.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/csv/csv_cells.hpp"
#include "format/csv/csv_splitter.hpp"

namespace swell {

namespace {

// What one way of quoting makes of some rows.
struct Tally {
  size_t quoted = 0;            // Rows of one line that have a quoted cell.
  size_t spanning = 0;          // Rows of several lines.
  size_t malformed = 0;         // Each counts for its first line alone.
  bool has_empty_edge = false;  // Some row starts or ends with an empty cell.
  std::set<size_t> widths = {};
  // The types that each column's values appear to have.
  std::vector<std::set<DataType>> types = {};
};

// A last row that more input may finish is left out.
Tally tally(std::string_view rows, bool all, char delimiter, char quote, std::optional<char> escape,
            bool notes_types = false) {
  constexpr size_t most_rows = 200;
  const CsvDialect dialect{.delimiter = delimiter,
                           .quoting = std::make_shared<CsvQuoting>(CsvQuoting{quote, escape})};
  CsvSplitter splitter(dialect);
  CsvCells splitting(dialect);
  Tally result;
  for (size_t count = 0; count < most_rows; ++count) {
    const auto row = splitter.next(rows, all);
    if (!row) break;
    const size_t second_line = next_line(row->text);
    try {
      const auto cells = splitting.split(row->text);
      if (!cells.empty()) {
        result.widths.insert(cells.size());
        result.has_empty_edge |=
            trim(cells.front().text).empty() || trim(cells.back().text).empty();
      }
      if (std::ranges::count(cells, Cell::Kind::quoted, &Cell::kind) > 0)
        ++(second_line == rows.npos ? result.quoted : result.spanning);
      result.types.resize(std::max(result.types.size(), cells.size()));
      for (size_t i = 0; notes_types && i < cells.size(); ++i) {
        if (!spells_null(cells[i])) result.types[i].insert(apparent_type(cells[i]));
      }
      rows.remove_prefix(row->bytes);
    } catch (const BadRow&) {
      ++result.malformed;
      rows.remove_prefix(std::min(second_line, row->bytes));
      splitter.go_on_from_next_line();
    }
  }
  return result;
}

// True if, with quotes taken for text, each line is a row of the same table.
bool is_regular(const Tally& plain, const Tally& quoted) {
  return plain.widths.size() == 1 &&
         (quoted.widths.empty() || quoted.widths.contains(*plain.widths.begin()));
}

// A cell that breaks its line beside a delimiter, or puts text under numbers, is really one cell.
bool may_be_rows(const Tally& plain) {
  return !plain.has_empty_edge &&
         std::ranges::none_of(plain.types, [](const auto& types) { return types.size() > 1; });
}

}  // namespace

void CsvQuoting::settle_quote(std::string_view rows, bool all, char delimiter) {
  knows_quote = true;
  const Tally quoted = tally(rows, all, delimiter, quote, escape);
  if (quoted.spanning == 0 && quoted.malformed < std::max<size_t>(quoted.quoted, 1)) return;
  const Tally plain = tally(rows, all, delimiter, none, {}, /*notes_types=*/true);
  if (!is_regular(plain, quoted)) return;

  // Whatever writes commas or semicolons quotes its cells, so a stray quote there is damage.
  const bool is_one_column = plain.widths.contains(1);
  const bool is_customary = delimiter == ',' || delimiter == ';';
  const bool is_text = quoted.malformed > 0 ? is_one_column || !is_customary
                                            : !is_one_column && !is_customary && may_be_rows(plain);
  if (!is_text) return;
  quote = none;
  guess = {
      "no_quote",
      R"(its quotes do not enclose cells, so they are read as text; to confirm that, set "quote": "")"};
}

void CsvQuoting::doubt_lines_of(std::string_view row, char delimiter) {
  // Most cells of several lines are ruled out by their first two.
  const size_t second = next_line(row);
  if (second == row.npos) return;
  const std::string_view next = row.substr(second, next_line(row, second) - second);
  if (std::ranges::count(row.substr(0, second), delimiter) != std::ranges::count(next, delimiter))
    return;
  const Tally plain = tally(row, true, delimiter, none, {}, /*notes_types=*/true);
  if (!is_regular(plain, tally(row, true, delimiter, quote, escape)) || !may_be_rows(plain)) return;
  guess = {
      "spanning_quote",
      R"(a quoted cell spans lines that could each be a row; if they are, set "quote": "", and else "quote": "\"")"};
  doubts_lines = false;
}

void CsvQuoting::settle_escape(std::string_view rows, bool all, char delimiter) {
  knows_escape = true;
  const auto faults_with = [&](std::optional<char> candidate) {
    const Tally found = tally(rows, all, delimiter, quote, candidate);
    // A row that never ends is as much a fault as one that goes on after its quote.
    return found.widths.empty() ? SIZE_MAX : found.malformed + found.widths.size();
  };
  if (faults_with('\\') >= faults_with({})) return;
  escape = '\\';
  guess = {
      "backslash",
      R"(its quotes seem to be escaped with a backslash; to confirm that, set "escape": "\\")"};
}

}  // namespace swell
