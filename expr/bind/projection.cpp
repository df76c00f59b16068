#include "expr/bind/projection.hpp"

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

void Projection::pass(size_t input_column) {
  in_place_ = in_place_ && input_column == entries_.size();
  entries_.push_back({.input_column = input_column});
}

void Projection::compute(EvaluatorPtr node) {
  in_place_ = false;
  computed_values_ += node->size();
  entries_.push_back({.node = std::move(node)});
}

void Projection::run(const Batch& batch, Output& output) {
  if (in_place_) {
    output.emit(0, {batch.columns.first(entries_.size()), batch.rows, batch.weight, batch.lease});
    return;
  }
  try {
    work_.in_chunks(batch.size(), computed_values_ + 1, [&](uint32_t from, uint32_t count) {
      results_.push_back(project(batch.slice(from, count)));
    });
  } catch (...) {
    results_.clear();
    arena_.seal();
    throw;
  }
  for (Batch& result : results_) output.emit(0, std::move(result));
  results_.clear();
}

Batch Projection::project(const Batch& batch) {
  arena_.seal();  // Drops what is left of a chunk that proved too large.
  // Computed values lie side by side, so the columns beside them must too.
  const bool compact = computed_values_ > 0;
  bool views_input = !compact;
  const auto columns = arena_.allocate<Column>(entries_.size());
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (const EvaluatorPtr& node = entries_[i].node) {
      const Vector values = node->evaluate({batch.columns, batch.rows, work_});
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
