#include "operators/state/expansion.hpp"

#include "data/error.hpp"
#include "data/gather.hpp"
#include "operators/state/row_store.hpp"

namespace swell {

void Expansion::on_batch(Port /*port*/, const Batch& batch, Output& /*output*/) {
  try {
    projection_.run_up_to_fault(batch, *this);
  } catch (const RowError&) {
    fault_ = std::current_exception();
  }
}

Progress Expansion::advance(EventTime /*now*/, Output& output) {
  if (waiting_.empty() && fault_) std::rethrow_exception(fault_);
  if (waiting_.empty()) return Progress::done;
  Batch& batch = waiting_[next_batch_];
  fill_piece(batch);
  if (!parents_.empty()) output.emit(0, finish_piece(batch));
  if (next_row_ < batch.size()) return Progress::more;
  batch = {};
  next_row_ = 0;
  if (++next_batch_ < waiting_.size()) return Progress::more;
  waiting_.clear();
  next_batch_ = 0;
  return fault_ ? Progress::more : Progress::done;
}

size_t Expansion::repeated_bytes(const Batch& batch, uint32_t row) const {
  size_t bytes = 0;
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (!is_replaced(i)) bytes += value_bytes(batch.columns[i], {nullptr, row, 1});
  }
  return bytes;
}

void Expansion::fill_piece(const Batch& batch) {
  size_t bytes = 0;
  for (; next_row_ < batch.size(); ++next_row_, row_is_started_ = false) {
    const uint32_t row = batch.rows[next_row_];
    if (!std::exchange(row_is_started_, true)) start_row(batch, row);
    for (const size_t repeated = repeated_bytes(batch, row); has_more(); parents_.push_back(row)) {
      if (parents_.size() >= rows_per_piece || bytes >= bytes_per_piece) return;
      bytes += repeated + add_next();
    }
  }
}

Batch Expansion::finish_piece(const Batch& batch) {
  const std::vector<ColumnDraft*> made = drafts();
  const auto columns = arena_.allocate<Column>(batch.columns.size() - count_ + made.size());
  auto column = columns.begin();
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (!is_replaced(i)) *column++ = gather(batch.columns[i], Selection::of(parents_), arena_);
    if (i != first_) continue;
    for (ColumnDraft* draft : made) {
      *column++ = draft->copy_to(arena_);
      draft->clear();
    }
  }
  const Selection rows = Selection::all(static_cast<uint32_t>(parents_.size()));
  parents_.clear();
  return arena_.seal(columns, rows);
}

}  // namespace swell
