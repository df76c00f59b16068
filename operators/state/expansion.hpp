// The base of an operator that makes any number of rows of each row. A few neighbouring columns of
// the row are replaced by new ones, and the others are repeated.
#pragma once

#include <exception>
#include <vector>

#include "data/column_draft.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "expr/run/projection.hpp"

namespace swell {

class Expansion : public AdvancingOperator, Output {
 public:
  void on_batch(Port port, const Batch& batch, Output& output) final;
  Progress advance(EventTime now, Output& output) final;

 protected:
  // The input is first projected to `columns`, of which `count` from `first` on are replaced.
  Expansion(expr::BoundExpressions columns, size_t first, size_t count)
      : projection_(std::move(columns)), first_(first), count_(count) {}

  // `batch` lasts until the row has no more.
  virtual void start_row(const Batch& batch, uint32_t row) = 0;
  virtual bool has_more() const = 0;
  // Appends a value to each of the drafts, and gives about how many bytes that took.
  virtual size_t add_next() = 0;
  // The new columns, in order. There may be more of them than they replace.
  virtual std::vector<ColumnDraft*> drafts() = 0;

 private:
  void emit(Port /*port*/, Batch projected) final { waiting_.push_back(std::move(projected)); }
  bool is_replaced(size_t column) const { return column - first_ < count_; }
  size_t repeated_bytes(const Batch& batch, uint32_t row) const;
  void fill_piece(const Batch& batch);
  Batch finish_piece(const Batch& batch);

  expr::Projection projection_;
  size_t first_;
  size_t count_;

  // The projected input, and how far it has been given.
  std::vector<Batch> waiting_;
  std::exception_ptr fault_;  // The error of the row after the waiting rows.
  size_t next_batch_ = 0;
  uint32_t next_row_ = 0;
  bool row_is_started_ = false;

  std::vector<uint32_t> parents_;  // For each row of the piece that is being made.
  Arena arena_;
};

}  // namespace swell
