#include "format/table/grid.hpp"

#include <algorithm>

#include "data/utf8.hpp"
#include "format/core/row_writer.hpp"

namespace swell {

Grid::Grid(const Schema& schema, size_t first, size_t unshown) {
  for (size_t i = first; i + unshown < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    if (field.is_marker()) continue;
    names_.push_back(expr::on_one_line(field.name));
    columns_.push_back({i, field.type, expr::display_width(names_.back())});
  }
}

Grid::Cells Grid::cells_of(std::span<const Column> columns, size_t row) const {
  Cells cells;
  for (const Shown& column : columns_) {
    std::string cell = columns[column.index].has_value(row) ? "" : "NULL";
    if (cell.empty()) append_plain(cell, columns[column.index], column.type, row);
    cells.push_back(expr::on_one_line(cell));
  }
  return cells;
}

bool Grid::fits(const Cells& cells) const {
  return std::ranges::equal(cells, columns_, std::less_equal(), expr::display_width, &Shown::width);
}

void Grid::widen_for(const Cells& cells) {
  for (size_t i = 0; Shown & column : columns_)
    column.width = std::max(column.width, expr::display_width(cells[i++]));
}

std::string Grid::heading() const {
  return rule("┌", "┬", "┐") + line(names_) + rule("├", "┼", "┤");
}

std::string Grid::line(const Cells& cells) const {
  std::string text;
  for (size_t i = 0; const Shown& column : columns_) {
    const std::string& cell = cells[i++];
    const std::string padding(column.width - expr::display_width(cell), ' ');
    text += "│ " + (is_number(column.type) ? padding + cell : cell + padding) + " ";
  }
  return text + "│\n";
}

std::string Grid::rule(const char* start, const char* between, const char* end) const {
  std::string text;
  for (const Shown& column : columns_) {
    text += text.empty() ? start : between;
    for (size_t i = 0; i < column.width + 2; ++i) text += "─";
  }
  return text + end + "\n";
}

}  // namespace swell
