#include "operators/top.hpp"

#include <fmt/format.h>

#include "operators/window/top_n.hpp"
#include "operators/window/windowed.hpp"

namespace swell {
namespace {

// The results of one window share its start, and an event time that is 1 ns before its end. So they
// are a group of their own in a window of 1 ns.
GroupBy with_inherited_windows(const TopSpec& spec) {
  GroupBy group_by = spec.group_by;
  if (!spec.inherits_windows) return group_by;
  group_by.window = {Window::Kind::time, 1, 1};
  group_by.keys.push_back(expr::BoundExpression::column(
      group_by.input, *group_by.input.find(HiddenColumn::window_start)));
  return group_by;
}

expr::BoundExpressions fields_and_ranking(const TopSpec& spec) {
  const Schema& schema = spec.group_by.input;
  expr::BoundExpressions columns;
  for (size_t i = 0; i < schema.fields.size(); ++i)
    columns.push_back(expr::BoundExpression::column(schema, i));
  columns.insert(columns.end(), spec.by.values.begin(), spec.by.values.end());
  return columns;
}

States top_n_after(size_t keys, const TopSpec& spec) {
  States states;
  const size_t fields = spec.group_by.input.fields.size();
  std::string signature = fmt::format("the first {}{} by {} of rows with", spec.limit,
                                      spec.keeps_ties ? " and their ties" : "",
                                      meaning_of(spec.by, spec.group_by.input));
  for (const StateColumn& column : columns_of(spec.group_by.input.visible()))
    signature += " " + (column.layout == Layout::none ? "-" : column.name);
  states.push_back(make_top_n({fields, spec.by.keys_from(fields), spec.limit, spec.keeps_ties}),
                   {"top", keys, fields + spec.by.values.size(), States::Filter::none, signature});
  return states;
}

class Top final : public Windowed {
 public:
  Top(const TopSpec& spec, const GroupBy& group_by)
      : Windowed(group_by, fields_and_ranking(spec), top_n_after(group_by.keys.size(), spec),
                 Phase::whole),
        row_layouts_(group_by.input.visible().layouts()),
        output_layouts_(spec.output.layouts()),
        keeps_ties_(spec.keeps_ties),
        has_rank_(spec.output.fields.size() > row_layouts_.size()) {
    if (!spec.output.find(HiddenColumn::window_start)) return;
    start_column_ =
        spec.inherits_windows ? Windows::first_key_column + spec.group_by.keys.size() : 0;
  }

  Progress advance(EventTime now, Output& output) override {
    if (next_group_ == closed_.size() && !top_rows_.has_more()) {
      closed_ = windows().take(now);
      next_group_ = 0;
      if (closed_.size() == 0) return Progress::done;
    }
    RowStore piece(output_layouts_);
    while (piece.size() < rows_per_piece && piece.bytes() < bytes_per_piece &&
           (top_rows_.has_more() || next_group_ < closed_.size())) {
      if (!top_rows_.has_more())
        top_rows_ = TopNReader(closed_.columns[closed_.columns.size() - 2].text(next_group_++));
      if (!top_rows_.has_more()) continue;
      const Batch row = top_rows_.next(row_layouts_, scratch_);
      columns_.assign(row.columns.begin(), row.columns.end());
      const int64_t rank = keeps_ties_ ? top_rows_.rank() : top_rows_.row_number();
      if (has_rank_) columns_.push_back({Layout::int64, &rank});
      const uint32_t group = next_group_ - 1;
      if (start_column_)
        columns_.push_back(
            {Layout::int64, closed_.columns[*start_column_].as<EventTime>() + group});
      columns_.push_back({Layout::int64, times_of(closed_) + group});
      piece.append(columns_, row.rows);
      scratch_.clear();
    }
    number_from(0, piece.size(), ids_);
    const auto columns = piece.take(ids_, arena_);
    output.emit(0, arena_.seal(columns, Selection::all(piece.size())));
    return Progress::more;
  }

 private:
  std::vector<Layout> row_layouts_;
  std::vector<Layout> output_layouts_;
  bool keeps_ties_;
  bool has_rank_;
  std::optional<size_t> start_column_;  // The window_start in `closed_`, if the output has one.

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

std::unique_ptr<Operator> make_top(const TopSpec& spec) {
  return std::make_unique<Top>(spec, with_inherited_windows(spec));
}

}  // namespace swell
