// Makes batches whose columns are taken from another's or computed from them, as `map` and `union`
// do.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/graph/operator.hpp"
#include "expr/evaluate/evaluator.hpp"

namespace swell::expr {

class Projection {
 public:
  // Each adds the next column of the output.
  void pass(size_t input_column);
  void compute(EvaluatorPtr node);

  // Emits on port 0, in several batches if one would be too large. Throws RowError, having emitted
  // nothing.
  void run(const Batch& batch, Output& output);

 private:
  struct Entry {
    size_t input_column = 0;
    EvaluatorPtr node = nullptr;  // If the column is computed.
  };

  Batch project(const Batch& batch);

  std::vector<Entry> entries_;
  size_t computed_values_ = 0;  // For each row.
  bool in_place_ = true;        // Every entry so far passes the column at its own index.
  Workspace work_;
  Arena arena_;
  std::vector<Batch> results_;  // Empty between calls.
};

}  // namespace swell::expr
