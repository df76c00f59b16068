#include "expr/run/projection.hpp"

#include <string>
#include <utility>

#include "data/error.hpp"
#include "data/gather.hpp"
#include "data/limits.hpp"

namespace swell::expr {
namespace {

size_t text_bytes(std::span<const Column> columns, uint32_t first_row, uint32_t last_row) {
  size_t bytes = 0;
  for (const Column& column : columns) {
    if (column.layout == Layout::text)
      bytes += column.offsets[last_row + 1] - column.offsets[first_row];
  }
  return bytes;
}

// Strings that are each within the limit can pass it together.
void check_row_lengths(std::span<const Column> columns, Selection rows) {
  if (text_bytes(columns, rows[0], rows[rows.count - 1]) <= max_row_bytes) return;
  for (size_t i = 0; i < rows.count; ++i) {
    if (const size_t bytes = text_bytes(columns, rows[i], rows[i]); bytes > max_row_bytes) {
      throw RowError("a row of " + std::to_string(bytes) + " bytes is past the limit of " +
                     std::to_string(max_row_bytes >> 20) + " MiB");
    }
  }
}

}  // namespace

Projection::Projection(BoundExpressions columns) : columns_(std::move(columns)) {
  for (const BoundExpression& column : columns_) {
    const std::optional<size_t> passed = column.as_column();
    in_place_ = in_place_ && passed == entries_.size();
    entries_.push_back({passed.value_or(0), passed ? nullptr : column.compile()});
    if (!passed) computed_values_ += entries_.back().evaluator->size();
  }
}

void Projection::run(const Batch& batch, Output& output) {
  for_each(batch, [&output](Batch&& result) { output.emit(0, std::move(result)); });
}

void Projection::run_up_to_fault(const Batch& batch, Output& output) {
  skip_bad_rows(batch, output, [&](const Batch& rows) { run(rows, output); });
}

void Projection::compute(const Batch& batch) {
  results_.clear();
  if (in_place_) return results_.push_back(batch.first_columns(entries_.size()));
  try {
    work_.in_chunks(batch.size(), computed_values_ + 1, [&](uint32_t from, uint32_t count) {
      results_.push_back(project(batch.slice(from, count)));
    });
  } catch (...) {
    results_.clear();
    arena_.seal();
    throw;
  }
}

Batch Projection::project(const Batch& batch) {
  arena_.seal();  // Drops what is left of a chunk that proved too large.
  // Computed values lie side by side, so the columns beside them must too.
  const bool compact = computed_values_ > 0;
  bool views_input = !compact;
  const auto columns = arena_.allocate<Column>(entries_.size());
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (const EvaluatorPtr& evaluator = entries_[i].evaluator) {
      const Vector values = evaluator->evaluate({batch.columns, batch.rows, work_});
      columns[i] = store(values, batch.size(), work_, arena_);
    } else {
      const Column& column = batch.columns[entries_[i].input_column];
      columns[i] = compact ? gather(column, batch.rows, arena_) : column;
      views_input |= columns[i].values == column.values;
    }
  }
  const Selection rows = compact ? Selection::all(batch.size()) : batch.rows;
  check_row_lengths(columns, rows);
  if (views_input) arena_.keep(batch);
  return arena_.seal(columns, rows);
}

}  // namespace swell::expr
