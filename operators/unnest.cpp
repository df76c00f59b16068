#include "operators/unnest.hpp"

#include "data/column_draft.hpp"
#include "data/gather.hpp"
#include "data/items.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "expr/run/projection.hpp"
#include "operators/state/row_store.hpp"

namespace swell {
namespace {

class Unnest final : public AdvancingOperator, Output {
 public:
  explicit Unnest(const UnnestSpec& spec)
      : spec_(spec),
        item_type_(is_list(spec.columns[spec.list].type()) ? spec.columns[spec.list].type().item()
                                                           : DataType()),
        projection_(spec.columns),
        items_(item_type_.layout()) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& /*output*/) override {
    try {
      projection_.run_up_to_fault(batch, *this);
    } catch (const RowError&) {
      fault_ = std::current_exception();
    }
  }

  Progress advance(EventTime /*now*/, Output& output) override {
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

 private:
  void emit(Port /*port*/, Batch projected) override { waiting_.push_back(std::move(projected)); }

  // Of the columns that are repeated for each item.
  size_t repeated_bytes(const Batch& batch, uint32_t row) const {
    size_t bytes = 0;
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      if (i != spec_.list) bytes += value_bytes(batch.columns[i], {nullptr, row, 1});
    }
    return bytes;
  }

  void fill_piece(const Batch& batch) {
    const Column& lists = batch.columns[spec_.list];
    size_t bytes = 0;
    const auto is_full = [&] {
      return parents_.size() >= rows_per_piece || bytes + items_.bytes() >= bytes_per_piece;
    };
    for (; next_row_ < batch.size() && !is_full(); ++next_row_, index_ = 0) {
      const uint32_t row = batch.rows[next_row_];
      const size_t row_bytes = repeated_bytes(batch, row);
      const auto add = [&](const Datum& item, const Datum& index) {
        parents_.push_back(row);
        items_.append(item);
        if (spec_.has_index) indexes_.append(index);
        bytes += row_bytes;
      };
      if (index_ == 0) rest_ = ItemReader(lists.has_value(row) ? lists.text(row) : Text());
      if (index_ == 0 && rest_.at_end() && spec_.keeps_empty) add({}, {});
      while (!rest_.at_end()) {
        if (is_full()) return;
        add(rest_.next(item_type_), ++index_);
      }
    }
  }

  Batch finish_piece(const Batch& batch) {
    const auto columns = arena_.allocate<Column>(batch.columns.size() + (spec_.has_index ? 1 : 0));
    auto column = columns.begin();
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      *column++ = i == spec_.list ? items_.copy_to(arena_)
                                  : gather(batch.columns[i], Selection::of(parents_), arena_);
      if (i == spec_.list && spec_.has_index) *column++ = indexes_.copy_to(arena_);
    }
    const Selection rows = Selection::all(items_.size());
    parents_.clear();
    items_.clear();
    indexes_.clear();
    return arena_.seal(columns, rows);
  }

  UnnestSpec spec_;
  DataType item_type_;
  expr::Projection projection_;

  // The projected input, and how far it has been given.
  std::vector<Batch> waiting_;
  std::exception_ptr fault_;  // Of the row after those.
  size_t next_batch_ = 0;
  uint32_t next_row_ = 0;
  int64_t index_ = 0;
  ItemReader rest_{""};

  // The piece that is being made.
  std::vector<uint32_t> parents_;
  ColumnDraft items_;
  ColumnDraft indexes_{Layout::int64};
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_unnest(const UnnestSpec& spec) {
  return std::make_unique<Unnest>(spec);
}

}  // namespace swell
