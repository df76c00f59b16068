#include "format/csv/csv_table.hpp"

#include <ranges>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "transport/core/log.hpp"

namespace swell {

CsvTable::CsvTable(const CsvDialect& dialect, const CsvOptions& csv, const ReadOptions& options,
                   std::span<const Field> listed, bool stands_alone, bool warns)
    : dialect_(dialect),
      csv_(csv),
      options_(options),
      listed_(listed),
      stands_alone_(stands_alone),
      warns_(warns),
      cells_(dialect) {}

void CsvTable::expect(std::span<const Field> fields) {
  columns_ = columns_without_header(least_cells_ = fields.size(), fields);
}

std::span<const Cell> CsvTable::cells(std::string_view row, SplitState* split) {
  // Files that have been joined keep their marks.
  if (row.starts_with(byte_order_mark)) row.remove_prefix(byte_order_mark.size());
  if (dialect_.has_comments && is_comment(row)) return {};
  if (columns_.empty()) {
    split ? name_columns_among_several(row, *split) : name_columns(row);
    if (dialect_.header) return {};
  }
  auto cells = cells_.split(row);
  if (cells.empty()) return {};
  const ColumnPlaces* own = split                  ? places_of(*split)
                            : has_repeated_header_ ? places_of(alone_)
                                                   : nullptr;
  if (split && (!own || own->width == 0)) {
    if (dialect_.header && take_later_header(cells, *split)) return {};
    ColumnPlaces usual = inherited_.value_or(ColumnPlaces{columns_.size()});
    // A header may yet follow a line of junk.
    if (cells.size() != usual.width) fit_width(cells, usual.width, row);
    own = &split->parser_state.emplace<ColumnPlaces>(std::move(usual));
  }
  if (repeats_header(row, cells) && skip_header(cells, split ? *split : alone_)) return {};
  const size_t width = own ? own->width : columns_.size();
  if (cells.size() != width) cells = fit_width(cells, width, row);
  if (own && !own->places.empty()) cells = arrange(cells, own->places);
  if (!is_ascii(row) && !is_utf8(row)) refuse_encoding(cells);
  any_rows_ = true;
  return cells;
}

// Even where the first lines had comments, a line that suits the table is a row.
bool CsvTable::is_comment(std::string_view row) try {
  if (!starts_remark(row) || columns_.empty()) return false;
  return dialect_.starts_typed ||
         (!csv_.pad_short_rows &&
          cells_.split(row).size() != columns_.size() + dialect_.spare_cells);
} catch (const BadRow&) {
  return true;
}

// Another order keeps the header's length, and other quoting keeps its last name.
inline bool CsvTable::repeats_header(std::string_view row, std::span<const Cell> cells) const {
  if (cells.size() != header_.size()) return false;
  if (row.size() != header_bytes_ && cells.back().text != header_.back()) return false;
  return std::ranges::count(header_, cells[0].text) > 0 &&
         std::ranges::is_permutation(cells | std::views::transform(&Cell::text), header_);
}

// Among nothing but text, one name may be a word like any other, and so may names in another order.
bool CsvTable::skip_header(std::span<const Cell> cells, SplitState& split) {
  const bool is_header = dialect_.has_typed ||
                         (cells.size() > 1 && std::ranges::equal(cells, header_, {}, &Cell::text));
  if (is_header) take_later_header(cells, split);
  has_repeated_header_ |= is_header;
  if (warns_ && !std::exchange(is_header ? told_of_header_ : told_of_names_, true)) {
    log_warning(
        "{}: {}", options_.label(),
        is_header
            ? R"(the header is repeated, as where files have been joined, and is left out there; to keep such rows, set "header": false and "skip_lines": 1)"
            : "a row has the names of the header, and is read like the others; if files have been "
              "joined, read them with a glob");
  }
  return is_header;
}

void CsvTable::set_places(SplitState& split, ColumnPlaces places) {
  if (split.is_generation) inherited_ = places;
  split.parser_state = std::move(places);
}

void CsvTable::name_columns(std::string_view row) try {
  if (dialect_.header) refuse_other_forms(row);
  const auto cells = cells_.split(row);
  if (cells.empty()) return;
  auto columns = dialect_.header ? columns_of_header(cells, listed_)
                                 : columns_without_header(cells.size(), listed_);
  std::vector<std::string> names;
  for (const CsvColumn& column : columns) {
    names.push_back(column.name);
    if (!column.unnamed) least_cells_ = names.size();
  }
  if (stands_alone_ || !dialect_.header) require_listed(listed_, names, dialect_.header);
  columns_ = std::move(columns);
  if (!dialect_.header) return;
  for (const Cell& cell : cells) header_.emplace_back(cell.text);
  header_bytes_ = row.size();
} catch (const BadRow& error) {
  throw InputError(error.what());  // No row can be read without the columns.
}

// One client's fault must not end the others' rows, nor its next row pass for the header.
void CsvTable::name_columns_among_several(std::string_view row, SplitState& split) {
  if (places_of(split) && listed_.empty()) throw BadRow("it follows a header that was refused");
  try {
    name_columns(row);
  } catch (const InputError& error) {
    if (split.is_generation) throw;
    // Bad rows are told of only after the sample, which waits for a good one.
    if (!places_of(split) && !warns_) log_warning("{}: {}", split.name, error.what());
    split.parser_state = ColumnPlaces{0};
    throw BadRow(error.what());
  }
  if (!columns_.empty()) set_places(split, {columns_.size()});
}

// A later split may repeat the header, in any order and letter case, or go straight on with rows.
bool CsvTable::take_later_header(std::span<const Cell> cells, SplitState& split) {
  std::vector<Field> known;
  known.reserve(columns_.size());
  for (const CsvColumn& column : columns_) known.push_back({column.name});
  const std::vector<CsvColumn> later = columns_of_header(cells, known);
  std::vector<size_t> places;
  for (const CsvColumn& column : columns_) {
    const auto found = std::ranges::find(later, column.name, &CsvColumn::name);
    places.push_back(found == later.end() ? SIZE_MAX : static_cast<size_t>(found - later.begin()));
  }
  const size_t named = places.size() - static_cast<size_t>(std::ranges::count(places, SIZE_MAX));
  if (2 * named <= columns_.size()) return false;
  if (warns_ && (named < columns_.size() || named < cells.size())) {
    log_warning("{}: its header has {} of the {} columns, and {} others, which are left out",
                split.name, named, columns_.size(), cells.size() - named);
  }
  set_places(split, {cells.size(), std::move(places)});
  return true;
}

// Extra cells are dropped only where every row has them, since else a delimiter without quotes
// may have pushed the values along.
std::span<const Cell> CsvTable::fit_width(std::span<const Cell> cells, size_t width,
                                          std::string_view row) {
  const auto is_empty = [](const Cell& cell) { return trim(cell.text).empty(); };
  if (cells.size() == width + dialect_.spare_cells &&
      std::ranges::all_of(cells.subspan(width), is_empty))
    return cells.first(width);
  if (cells.size() < width &&
      (csv_.pad_short_rows || (width == columns_.size() && cells.size() >= least_cells_))) {
    padded_.assign(cells.begin(), cells.end());
    padded_.resize(width);
    return padded_;
  }
  const char* hint =
      row.starts_with('#') || columns_[0].name.starts_with("# ")
          ? R"(if lines that start with '#' are comments, set "comment": "#")"
      : row == dialect_.title ? "if files have been joined, read them with a glob"
      : cells.size() < width  ? R"(if its last cells are null, set "pad_short_rows": true)"
      : any_rows_ && width > 1
          ? "a cell that holds the delimiter must be in double quotes"
          : R"(is there a title above the header, or a delimiter that needs quotes? See "skip_lines" and "delimiter")";
  throw BadRow(fmt::format("the row has {} cell{} and the {} has {}: {}; {}", cells.size(),
                           cells.size() == 1 ? "" : "s", dialect_.header ? "header" : "first row",
                           width, quote(row), hint));
}

std::span<const Cell> CsvTable::arrange(std::span<const Cell> cells,
                                        const std::vector<size_t>& places) {
  arranged_.clear();
  for (const size_t place : places) arranged_.push_back(place == SIZE_MAX ? Cell() : cells[place]);
  return arranged_;
}

void CsvTable::refuse_encoding(std::span<const Cell> cells) const {
  size_t i = 0;
  while (i + 1 < cells.size() && is_utf8(cells[i].text)) ++i;
  throw BadRow(fmt::format(R"(column {}: {} is not {}; if the input is in another, set "encoding")",
                           quote(columns_[i].name), quote(cells[i].text),
                           options_.encoding.value_or("UTF-8")));
}

}  // namespace swell
