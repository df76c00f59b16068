#include "format/table/table_format.hpp"

#include "format/table/grid.hpp"

namespace swell {
namespace {

constexpr size_t max_held_cells = 100'000;
constexpr size_t max_held_bytes = size_t{8} << 20;

class TableWriter final : public RowWriter {
 public:
  TableWriter(const Schema& schema, bool is_live, size_t unshown)
      : is_live_(is_live), grid_(schema, 0, unshown) {}

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    const Grid::Cells& cells = held_.emplace_back(grid_.cells_of(columns, row));
    if (!grid_.fits(cells)) {
      if (std::exchange(has_heading_, false)) out += grid_.foot();
      grid_.widen_for(cells);
    }
    for (const std::string& cell : cells) held_bytes_ += cell.size();
    if ((held_.size() + 1) * (cells.size() + 1) > max_held_cells || held_bytes_ >= max_held_bytes)
      draw(out);
  }

  void flush(std::string& out) override {
    if (is_live_ && !held_.empty()) draw(out);
  }

  std::string trailer() override {
    std::string out;
    draw(out);
    return grid_.has_columns() ? out + grid_.foot() : out;
  }

 private:
  void draw(std::string& out) {
    if (!grid_.has_columns()) return held_.clear();
    if (!std::exchange(has_heading_, true)) out += grid_.heading();
    for (const Grid::Cells& cells : held_) out += grid_.line(cells);
    held_.clear();
    held_bytes_ = 0;
  }

  bool is_live_;
  Grid grid_;
  std::vector<Grid::Cells> held_;  // The rows that are yet to be drawn.
  size_t held_bytes_ = 0;
  bool has_heading_ = false;  // A heading has been drawn with the current widths.
};

class TableFormat final : public OutputFormat {
 public:
  TableFormat(bool is_live, size_t unshown) : is_live_(is_live), unshown_(unshown) {}

  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    return std::make_unique<TableWriter>(schema, is_live_, unshown_);
  }

 private:
  bool is_live_;
  size_t unshown_;
};

}  // namespace

OutputFormatPtr make_table_format(bool is_live, size_t unshown) {
  return std::make_shared<TableFormat>(is_live, unshown);
}

}  // namespace swell
