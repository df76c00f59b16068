#include "operators/top.hpp"

#include "operators/window/top_n.hpp"
#include "operators/window/windowed.hpp"

namespace swell {
namespace {

class Top final : public Windowed {
 public:
  explicit Top(TopOptions options) : options_(std::move(options)) { check_window(options_.window); }

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    const Schema& input = inputs[0];
    const expr::Scope scope(input);
    if (options_.window.kind == Window::Kind::whole && input.timing >= Timing::windows) {
      options_.window = {Window::Kind::time, 1, 1};
      if (input.timing == Timing::sessions && input.find("window_start"))
        options_.group_by.emplace_back("window_start");
    }
    const std::vector<Field> keys = project_keys(options_.group_by, scope);
    for (size_t i = 0; i < input.fields.size(); ++i) projection().pass(i);
    std::vector<size_t> by;
    for (const std::string& name : options_.by) {
      if (const auto column = expr::column_named(name, "by", scope)) by.push_back(*column);
    }

    States blank;
    blank.push_back(make_top_n({keys.size(), input.fields.size(), by, options_.limit}));
    untimed_ = {input.fields, input.open};
    output_ = {input.fields, input.open,
               open_windows(options_.window, input, keys, std::move(blank), Half::both)};
    return {output_, untimed_};
  }

  Progress advance(EventTime now, Output& output) override {
    if (next_group_ == closed_.size() && !top_rows_.has_more()) {
      closed_ = windows().take(now);
      next_group_ = 0;
      if (closed_.size() == 0) return Progress::done;
    }
    RowStore piece(output_.layouts());
    while (piece.size() < rows_per_piece && piece.bytes() < bytes_per_piece &&
           (top_rows_.has_more() || next_group_ < closed_.size())) {
      if (!top_rows_.has_more())
        top_rows_ = TopNReader(closed_.columns[closed_.columns.size() - 2].text(next_group_++));
      if (!top_rows_.has_more()) continue;
      const Batch row = top_rows_.next(untimed_, scratch_);
      columns_.assign(row.columns.begin(), row.columns.end());
      columns_.push_back({Layout::int64, times_of(closed_) + next_group_ - 1});
      piece.append(columns_, row.rows);
      scratch_.clear();
    }
    number_from(0, piece.size(), ids_);
    const auto columns = piece.take(ids_, arena_);
    output.emit(0, arena_.seal(columns, Selection::all(piece.size())));
    return Progress::more;
  }

 private:
  TopOptions options_;
  Schema untimed_;
  Schema output_;

  // A row for each group, of which one column holds all its top rows.
  Batch closed_;
  uint32_t next_group_ = 0;
  TopNReader top_rows_;

  std::vector<Column> columns_;
  std::vector<uint32_t> ids_;
  Arena scratch_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_top(const TopOptions& options) {
  return std::make_unique<Top>(options);
}

}  // namespace swell
