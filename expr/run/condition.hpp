// An expression that chooses rows, as `filter` and `route` use it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "expr/bind/bound_expression.hpp"
#include "expr/evaluate/evaluator.hpp"
#include "expr/evaluate/mask.hpp"

namespace swell::expr {

class Condition {
 public:
  explicit Condition(BoundExpression condition)
      : condition_(std::move(condition)), evaluator_(condition_.compile()) {}

  // For each of `rows`, 1 if the condition is true and 0 if it is false or null. The caller may
  // change the mask, which lasts until the next call. Throws RowError.
  std::span<uint8_t> test(std::span<const Column> columns, Selection rows);

 private:
  BoundExpression condition_;
  EvaluatorPtr evaluator_;
  Workspace work_;
  std::vector<uint8_t> mask_;
};

// The rows of `batch` that are set in `mask`: the batch itself if all are, and an empty one if
// none. Any other result keeps only `owner`, whose columns these are, so that narrowing again and
// again makes no chain of leases.
Batch narrow(const Batch& batch, Mask mask, const Batch& owner, Arena& arena);

}  // namespace swell::expr
