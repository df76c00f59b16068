// Makes batches whose columns are taken from another batch, or computed from it.
#pragma once

#include <vector>

#include "data/arena.hpp"
#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell::expr {

class Projection {
 public:
  explicit Projection(BoundExpressions columns = {});

  // Emits on port 0, in several batches if one would be too large. Throws RowError, having emitted
  // nothing.
  void run(const Batch& batch, Output& output);
  // The same, but the rows before one that cannot be computed are emitted, and so are those after
  // it if the output skips it.
  void run_up_to_fault(const Batch& batch, Output& output);
  // Calls `take` with each batch that run() would emit. `batch` may have no rows.
  void for_each(const Batch& batch, auto take) {
    if (batch.size() == 0) return;
    compute(batch);
    for (Batch& result : results_) take(std::move(result));
    results_.clear();
  }

 private:
  struct Entry {
    size_t input_column = 0;
    EvaluatorPtr evaluator = nullptr;  // If the column is computed.
  };

  void compute(const Batch& batch);
  Batch project(const Batch& batch);

  BoundExpressions columns_;
  std::vector<Entry> entries_;
  size_t computed_values_ = 0;  // For each row.
  bool in_place_ = true;        // Every entry passes the column at its own index.
  Workspace work_;
  Arena arena_;
  std::vector<Batch> results_;  // Kept between calls only for its capacity.
};

}  // namespace swell::expr
