#include "format/table/table_format.hpp"

#include <algorithm>

#include "data/utf8.hpp"

namespace swell {
namespace {

constexpr size_t max_held_cells = 100'000;
constexpr size_t max_held_bytes = size_t{8} << 20;

class TableWriter final : public RowWriter {
 public:
  TableWriter(const Schema& schema, bool is_live) : is_live_(is_live) {
    for (size_t i = 0; i < schema.fields.size(); ++i) {
      const Field& field = schema.fields[i];
      if (field.is_marker()) continue;
      const std::string name = expr::on_one_line(field.name);
      columns_.push_back({i, field.type, name, expr::display_width(name)});
    }
  }

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    for (Shown& column : columns_) {
      std::string cell = columns[column.index].has_value(row) ? "" : "NULL";
      if (cell.empty()) append_plain(cell, columns[column.index], column.type, row);
      const size_t width = expr::display_width(held_.emplace_back(expr::on_one_line(cell)));
      held_bytes_ += cell.size();
      if (width <= column.width) continue;
      if (std::exchange(has_heading_, false)) out += rule("└", "┴", "┘");
      column.width = width;
    }
    if (held_.size() >= max_held_cells || held_bytes_ >= max_held_bytes) draw(out);
  }

  void flush(std::string& out) override {
    if (is_live_ && !held_.empty()) draw(out);
  }

  std::string trailer() override {
    std::string out;
    if (columns_.empty()) return out;
    draw(out);
    return out + rule("└", "┴", "┘");
  }

 private:
  struct Shown {
    size_t index;
    DataType type;
    std::string name;
    size_t width;
  };

  std::string rule(const char* start, const char* between, const char* end) const {
    std::string line;
    for (const Shown& column : columns_) {
      line += line.empty() ? start : between;
      for (size_t i = 0; i < column.width + 2; ++i) line += "─";
    }
    return line + end + "\n";
  }

  void draw_cell(std::string& out, const Shown& column, const std::string& cell) const {
    const std::string padding(column.width - expr::display_width(cell), ' ');
    out += "│ " + (is_number(column.type) ? padding + cell : cell + padding) + " ";
    if (&column == &columns_.back()) out += "│\n";
  }

  void draw(std::string& out) {
    if (!std::exchange(has_heading_, true)) {
      out += rule("┌", "┬", "┐");
      for (const Shown& column : columns_) draw_cell(out, column, column.name);
      out += rule("├", "┼", "┤");
    }
    for (size_t i = 0; i < held_.size(); ++i)
      draw_cell(out, columns_[i % columns_.size()], held_[i]);
    held_.clear();
    held_bytes_ = 0;
  }

  bool is_live_;
  std::vector<Shown> columns_;
  std::vector<std::string> held_;  // The cells of the rows that are yet to be drawn.
  size_t held_bytes_ = 0;
  bool has_heading_ = false;  // Of the current widths.
};

class TableFormat final : public OutputFormat {
 public:
  explicit TableFormat(bool is_live) : is_live_(is_live) {}

  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    return std::make_unique<TableWriter>(schema, is_live_);
  }

 private:
  bool is_live_;
};

}  // namespace

OutputFormatPtr make_table_format(bool is_live) { return std::make_shared<TableFormat>(is_live); }

}  // namespace swell
