#include "operators/analytic/ordered_rows.hpp"

#include "data/column_builder.hpp"

namespace swell {

OrderedRows::OrderedRows(const OverClause& clause, std::span<const WindowCall> calls)
    : by_time_(clause.by_time),
      time_column_(clause.input.width() - 1),
      keys_(layouts_of(clause.keys)) {
  expr::BoundExpressions columns;
  const auto append = [&columns](const expr::BoundExpressions& more) {
    columns.insert(columns.end(), more.begin(), more.end());
    return columns.size() - more.size();
  };
  for (size_t i = 0; i < clause.input.width(); ++i)
    columns.push_back(expr::BoundExpression::column(clause.input, i));
  for (const WindowCall& call : calls) calls_.push_back({append(call.arguments()), {}});
  std::vector<Layout> layouts = layouts_of(columns);
  std::ranges::copy(clause.input.layouts(), layouts.begin());
  values_ = RowStore(layouts);

  append(clause.keys);
  if (!clause.by.values.empty())
    sort_keys_.push_back(clause.by.keys_from(append(clause.by.values)));
  for (size_t call = 0; call < calls.size(); ++call) {
    for (size_t end = 0; end < 2; ++end) {
      calls_[call].limits[end] = sort_key_column + sort_keys_.size();
      for (const expr::BoundExpression& value : calls[call].frame[end].limit)
        sort_keys_.push_back({{append({value}), value.type(), clause.by.orders[0]}});
    }
  }
  projection_ = expr::Projection(std::move(columns));
  layouts.assign(sort_key_column + sort_keys_.size(), Layout::text);
  layouts[partition_column] = Layout::int64;
  places_ = RowStore(layouts);
}

void OrderedRows::add(const Batch& batch) {
  projection_.for_each(batch, [this](const Batch& rows) {
    values_.append(rows.columns, rows.rows);
    add_places(rows);
  });
}

void OrderedRows::add_places(const Batch& rows) {
  arena_.clear();
  const auto columns = arena_.allocate<Column>(places_.width());
  keys_.insert(rows.columns.subspan(values_.width()), rows.rows, ids_);
  columns[partition_column] =
      build_column<int64_t>(Layout::int64, rows.size(), arena_,
                            [&](size_t i) { return std::optional<int64_t>(ids_[i]); });
  for (size_t column = sort_key_column; const std::vector<SortKey>& keys : sort_keys_) {
    draft_.clear();
    for (uint32_t i = 0; i < rows.size(); ++i) {
      append_sort_key(key_.erase(), keys, rows.columns, rows.rows[i]);
      draft_.append(Text(key_));
    }
    columns[column++] = draft_.copy_to(arena_);
  }
  places_.append(columns, Selection::all(rows.size()));
}

void OrderedRows::retain(Ids rows) {
  values_.retain(rows);
  places_.retain(rows);
}

}  // namespace swell
