#include "format/csv/csv_trial.hpp"

#include <functional>
#include <map>
#include <set>
#include <span>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/csv/csv_cells.hpp"
#include "format/csv/csv_header.hpp"
#include "format/csv/csv_splitter.hpp"

namespace swell {
namespace {

constexpr size_t most_title_rows = 50;

bool is_typed(DataType type) { return type != TypeId::null && type != TypeId::string; }

bool is_year(std::string_view text) {
  const auto number = parse_int64(trim(text));
  return number >= 1900 && number <= 2100;
}

CsvQuoting stated_quoting(const CsvOptions& csv) {
  CsvQuoting quoting{.knows_quote = csv.quote || csv.escape,
                     .knows_escape = csv.escape.has_value(),
                     .doubts_lines = !csv.quote};
  if (csv.quote) quoting.quote = csv.quote->empty() ? CsvQuoting::none : csv.quote->front();
  if (csv.escape && !csv.escape->empty() && csv.escape->front() != quoting.quote)
    quoting.escape = csv.escape->front();
  return quoting;
}

}  // namespace

size_t CsvTrial::Row::filled() const {
  return static_cast<size_t>(
      std::ranges::count_if(cells, [](const Sampled& cell) { return !trim(cell.text).empty(); }));
}

bool CsvTrial::Row::may_be_names() const {
  return std::ranges::all_of(cells, [](const Sampled& cell) {
    return cell.type == TypeId::string || trim(cell.text).empty();
  });
}

CsvTrial::CsvTrial(std::string_view lines, char delimiter, const CsvOptions& csv,
                   const ReadOptions& options)
    : dialect_{.delimiter = delimiter,
               .quoting = std::make_shared<CsvQuoting>(stated_quoting(csv)),
               .header = csv.header.value_or(true)} {
  read(lines, options);
  if (!options.comment) drop_comments(csv, options);
  dialect_.spaced = csv.delimiter && csv.delimiter->size() > 1;
  if (rows_.empty()) return;
  confirmed_ = dialect_.header && find_listed_header(options);
  if (!confirmed_ && dialect_.header && !options.skip_lines) first_ = find_table();
  if (first_ > 0) {
    dialect_.skip_lines = rows_[first_].line - 1;
    dialect_.title = rows_[0].text;
  }
  if (!csv.header && options.columns.empty()) dialect_.header = !starts_with_data();
  if (!csv.delimiter) dialect_.spaced = is_spaced();
  dialect_.spare_cells = spare_cells();
  dialect_.starts_typed = is_typed(type_below(first_, 0));
  dialect_.has_typed = names_typed_columns(first_);
  // A table's own index has no name, but that is its first column.
  dialect_.few_names = dialect_.header && !csv.header && !options.skip_lines && !confirmed_ &&
                       first_ + 1 < rows_.size() && !rows_[first_].cells.empty() &&
                       !trim(rows_[first_].cells[0].text).empty() &&
                       2 * rows_[first_].filled() <= rows_[first_ + 1].filled();
}

void CsvTrial::read(std::string_view lines, const ReadOptions& options) {
  CsvSplitter splitter(dialect_, {.comment = options.comment_mark()});
  CsvCells splitting(dialect_);
  uint64_t next = 1;  // The line after the last row.
  while (const auto found = splitter.next(lines, true)) {
    lines.remove_prefix(found->bytes);
    Row row{found->text, splitter.line(), splitter.line() > next};
    try {
      for (const Cell& cell : splitting.split(row.text)) {
        const bool is_null =
            spells_null(cell, options.conventions) || is_listed_null(cell, options.conventions);
        row.cells.push_back({std::string(cell.text), is_null ? TypeId::null : apparent_type(cell),
                             cell.kind == Cell::Kind::quoted});
      }
      if (row.filled() == 0) continue;
    } catch (const BadRow&) {
      row.cells.clear();
    }
    rows_.push_back(std::move(row));
    next = splitter.next_line();
  }
}

// A line that starts with # may also be the header, as NumPy writes it, or a row of colours. So it
// is a comment only if it does not suit the table that the other lines make.
void CsvTrial::drop_comments(const CsvOptions& csv, const ReadOptions& options) {
  const auto is_marked = [](const Row& row) { return row.text.starts_with('#'); };
  if (std::ranges::none_of(rows_, is_marked) || std::ranges::all_of(rows_, is_marked)) return;
  std::vector<Row> all = rows_;
  std::erase_if(rows_, is_marked);
  const Row first = rows_[0];
  const size_t most_filled = std::ranges::max(rows_, {}, &Row::filled).filled();
  const bool has_own_header = dialect_.header && first.may_be_names() && names_typed_columns(0);
  const bool starts_typed = is_typed(type_below(0, 0));

  const auto is_comment = [&](const Row& row) {
    const bool leads = row.line < first.line;
    const bool is_remark = starts_remark(row.text);
    if (!is_marked(row) || (leads ? options.skip_lines.has_value() : !is_remark)) return false;
    const bool misfits = row.cells.size() < most_filled || row.filled() > first.cells.size();
    const auto pauses = [](const Row& each) {
      return each.cells.size() > 1 && !each.cells[1].quoted && each.cells[1].text.starts_with(' ');
    };
    return (misfits && !csv.pad_short_rows) ||
           (is_remark &&
            (leads ? has_own_header || (pauses(row) && !pauses(first)) : starts_typed));
  };
  dialect_.has_comments = std::erase_if(all, is_comment) > 0;
  rows_ = std::move(all);
  if (dialect_.has_comments) dialect_.skip_lines = rows_[0].line - 1;
}

bool CsvTrial::find_listed_header(const ReadOptions& options) {
  const size_t end = options.skip_lines ? 1 : std::min(rows_.size(), most_title_rows);
  for (size_t at = 0; at < end && !options.columns.empty(); ++at) {
    std::set<std::string> names;
    for (const Sampled& cell : rows_[at].cells) names.insert(folded_name(cell.text));
    const auto is_there = [&](const Field& field) {
      return names.contains(folded_name(field.name));
    };
    if (!std::ranges::all_of(options.columns, is_there)) continue;
    first_ = at;
    return true;
  }
  return false;
}

// A header has more cells filled than any line above it. Something else must show that those lines
// are no part of the table: a gap after them, or numbers or times under the header's names. With
// both, it is enough that none of them has such a value.
size_t CsvTrial::find_table() const {
  size_t start = 0;
  size_t most = rows_[0].filled();
  for (size_t at = 1; at < std::min(rows_.size(), most_title_rows); ++at) {
    const size_t filled = rows_[at].filled();
    const bool names = filled >= most && rows_[at].may_be_names();
    const bool heads = names && names_typed_columns(at);
    if ((heads && filled > most) ||
        (follows_gap(at) && ((heads && !has_data_above(at)) || (filled > most && most == 1) ||
                             (names && filled >= 2 * most))))
      start = at;
    most = std::max(most, filled);
  }
  return start;
}

// Where lines end in CR CR LF, every row seems to.
bool CsvTrial::follows_gap(size_t row) const {
  return rows_[row].after_blank &&
         !(rows_.size() > 2 &&
           std::all_of(rows_.begin() + 1, rows_.end(), std::mem_fn(&Row::after_blank)));
}

bool CsvTrial::has_data_above(size_t row) const {
  for (size_t column = 0; column < rows_[row].cells.size(); ++column) {
    const DataType below = type_below(row, column);
    for (const Row& above : std::span(rows_).first(row)) {
      if (is_typed(below) && column < above.cells.size() && above.cells[column].type == below)
        return true;
    }
  }
  return false;
}

// The type of most of the column's values below that row, or null if it has none.
DataType CsvTrial::type_below(size_t row, size_t column) const {
  std::map<DataType, size_t> counts{{TypeId::null, 0}};
  for (const Row& below : std::span(rows_).subspan(row + 1)) {
    if (column < below.cells.size() && below.cells[column].type != TypeId::null)
      ++counts[below.cells[column].type];
  }
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
      ->first;
}

bool CsvTrial::names_typed_columns(size_t row) const {
  const std::vector<Sampled>& cells = rows_[row].cells;
  for (size_t column = 0; column < cells.size(); ++column) {
    if (cells[column].type == TypeId::string && is_typed(type_below(row, column))) return true;
  }
  return false;
}

// Years, and the numbers from 0, are also what columns get called.
bool CsvTrial::starts_with_data() const {
  const std::vector<Sampled>& cells = rows_[first_].cells;
  bool alike = false;
  bool counts_from_zero = cells.size() > 1;
  // A table's own index has no name.
  const size_t unnamed = cells.size() > 2 && cells[0].text.empty() ? 1 : 0;
  for (size_t column = 0; column < cells.size(); ++column) {
    const Sampled& cell = cells[column];
    const DataType below = type_below(first_, column);
    counts_from_zero &= column < unnamed || cell.text == std::to_string(column - unnamed);
    if (is_typed(below) && cell.type != TypeId::null && cell.type != below) return false;
    const bool alone = first_ + 1 == rows_.size();
    const bool years_below =
        !alone && column < rows_.back().cells.size() && is_year(rows_.back().cells[column].text);
    alike |= is_typed(cell.type) && (alone || cell.type == below) &&
             (years_below || !is_year(cell.text));
  }
  return alike && !counts_from_zero;
}

bool CsvTrial::is_spaced() const {
  bool any = false;
  for (const Row& row : std::span(rows_).subspan(first_)) {
    if (row.text.starts_with(' ')) return false;
    for (size_t column = 1; column < row.cells.size(); ++column) {
      const Sampled& cell = row.cells[column];
      if (cell.quoted || cell.text.empty()) continue;
      if (cell.text[0] != ' ') return false;
      any |= &row == &rows_[first_];
    }
  }
  return any;
}

size_t CsvTrial::spare_cells() const {
  const auto data = std::span(rows_).subspan(first_ + 1);
  if (data.empty() || data[0].cells.size() <= width()) return 0;
  for (const Row& row : data) {
    if (row.cells.size() != data[0].cells.size()) return 0;
    for (const Sampled& cell : std::span(row.cells).subspan(width())) {
      if (!trim(cell.text).empty()) return 0;
    }
  }
  return data[0].cells.size() - width();
}

bool CsvTrial::divides_all_data() const {
  return rows_.size() > 2 && rows_[1].cells.size() > width() &&
         std::all_of(rows_.begin() + 1, rows_.end(),
                     [this](const Row& row) { return row.cells.size() == rows_[1].cells.size(); });
}

double CsvTrial::cost() const {
  const auto holds_a_delimiter = [](const Sampled& cell) {
    return !cell.quoted && cell.type == TypeId::string &&
           trim(cell.text).find_first_of(usual_delimiters) != std::string_view::npos;
  };
  const auto table = std::span(rows_).subspan(first_);
  double faults = 0;
  for (const Row& row : table) {
    const size_t cells = row.cells.size();
    if (cells != width() && cells != width() + dialect_.spare_cells) faults += 2;
    if (std::ranges::any_of(row.cells, holds_a_delimiter)) faults += 1;
  }
  return faults / static_cast<double>(std::max<size_t>(table.size(), 1)) +
         (first_ > 0 || dialect_.has_comments ? 0.25 : 0);
}

}  // namespace swell
