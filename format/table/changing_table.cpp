#include "format/table/changing_table.hpp"

#include <map>

#include <fmt/format.h>

#include "data/keys.hpp"
#include "format/core/change_words.hpp"
#include "format/table/grid.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// The heading, the foot, a line for the rows that are left out, and the cursor's own.
constexpr size_t lines_around_rows = 6;

class ChangingTableWriter final : public RowWriter {
 public:
  ChangingTableWriter(const Schema& schema, const TableOrder& order,
                      std::function<size_t()> terminal_lines)
      : grid_(schema, 1, order.unshown), terminal_lines_(std::move(terminal_lines)) {
    for (const auto& [name, direction] : order.keys) {
      if (const auto column = schema.find(name))
        keys_.push_back({*column, schema.fields[*column].type, direction});
    }
    for (size_t i = 1; i < schema.fields.size(); ++i) keys_.push_back({i, schema.fields[i].type});
  }

  void append(std::string& /*out*/, std::span<const Column> columns, size_t row) override {
    append_sort_key(key_.erase(), keys_, columns, row);
    const auto entry = rows_.try_emplace(key_).first;
    const int64_t sign = columns[0].text(row) == change_word::remove ? -1 : 1;
    if (entry->second.copies == 0) entry->second.cells = grid_.cells_of(columns, row);
    entry->second.copies += sign;
    count_ += sign;
    if (entry->second.copies == 0) rows_.erase(entry);
    has_changed_ = true;
  }

  // A line that wrapped could not be counted, so long lines are cut at the terminal's edge.
  void flush(std::string& out) override {
    if (!std::exchange(has_changed_, false)) return;
    const size_t room = std::max(terminal_lines_(), lines_around_rows + 1) - lines_around_rows;
    out += "\x1b[?7l" + redrawn(static_cast<int64_t>(room)) + "\x1b[?7h";
  }

  std::string trailer() override { return redrawn(count_); }

 private:
  struct Copies {
    Grid::Cells cells;
    int64_t copies = 0;
  };

  std::string redrawn(int64_t most) {
    std::vector<const Grid::Cells*> shown;
    for (auto row = rows_.begin(); row != rows_.end() && std::ssize(shown) < most; ++row) {
      grid_.widen_for(row->second.cells);
      const int64_t copies = std::min(row->second.copies, most - std::ssize(shown));
      shown.insert(shown.end(), static_cast<size_t>(copies), &row->second.cells);
    }
    std::string table = grid_.heading();
    for (const Grid::Cells* cells : shown) table += grid_.line(*cells);
    table += grid_.foot();
    if (count_ > most) table += fmt::format("and {} more\n", count_ - most);

    // A message below the old table is not to be erased.
    const uint64_t logged = lines_logged();
    const auto lines = std::exchange(drawn_lines_, std::ranges::count(table, '\n'));
    return std::exchange(logged_, logged) != logged || lines == 0
               ? table
               : fmt::format("\r\x1b[{}A\x1b[J{}", lines, table);
  }

  Grid grid_;
  std::function<size_t()> terminal_lines_;
  std::vector<SortKey> keys_;
  std::map<std::string, Copies> rows_;  // By sort key.
  int64_t count_ = 0;
  bool has_changed_ = true;
  ptrdiff_t drawn_lines_ = 0;
  uint64_t logged_ = 0;  // By then.
  std::string key_;
};

class ChangingTable final : public OutputFormat {
 public:
  ChangingTable(TableOrder order, std::function<size_t()> terminal_lines)
      : order_(std::move(order)), terminal_lines_(std::move(terminal_lines)) {}

  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    return std::make_unique<ChangingTableWriter>(schema, order_, terminal_lines_);
  }

 private:
  TableOrder order_;
  std::function<size_t()> terminal_lines_;
};

}  // namespace

OutputFormatPtr make_changing_table(TableOrder order, std::function<size_t()> terminal_lines) {
  return std::make_shared<ChangingTable>(std::move(order), std::move(terminal_lines));
}

}  // namespace swell
