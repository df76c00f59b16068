#include "format/csv/csv_table.hpp"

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

std::span<const Cell> CsvTable::cells(std::string_view row, SplitState* split) {
  if (columns_.empty()) {
    split ? name_columns_among_several(row, *split) : name_columns(row);
    if (dialect_.header) return {};
  }
  auto cells = cells_.split(row);
  if (cells.empty()) return {};
  const ColumnPlaces* own = split ? places_of(*split) : nullptr;
  if (split && (!own || own->width == 0)) {
    if (dialect_.header && take_later_header(cells, *split)) return {};
    ColumnPlaces usual = inherited_.value_or(ColumnPlaces{columns_.size()});
    // A header may yet follow a line of junk.
    if (cells.size() != usual.width) fit_width(cells, usual.width, row);
    own = &split->parser_state.emplace<ColumnPlaces>(std::move(usual));
  }
  const size_t width = own ? own->width : columns_.size();
  if (cells.size() != width) cells = fit_width(cells, width, row);
  if (own && !own->places.empty()) cells = arrange(cells, own->places);
  if (!is_ascii(row) && !is_utf8(row)) refuse_encoding(cells);
  any_rows_ = true;
  return cells;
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
      cells.size() < width ? R"(if its last cells are null, set "pad_short_rows": true)"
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
