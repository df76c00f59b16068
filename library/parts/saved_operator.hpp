// What a checkpoint holds of a user's operator.
#pragma once

#include <memory>

#include "engine/graph/saveable.hpp"
#include "expr/bind/bound_expression.hpp"
#include "swell/program.hpp"

namespace swell {

class SavedOperator : public Saveable {
 public:
  // The operator has been given these rows.
  virtual void note(const Batch& /*rows*/) {}
  virtual size_t bytes() const { return 0; }
};

// Null if the operator's class cannot save its state. It must outlive the result.
std::unique_ptr<SavedOperator> make_saved_operator(RowOperator& user, State state,
                                                   const Schema& input,
                                                   const expr::BoundExpressions& keys);

}  // namespace swell
