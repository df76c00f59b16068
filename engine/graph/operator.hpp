// What turns streams into other streams. One thread at a time calls an operator.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/batch.hpp"
#include "data/schema.hpp"

namespace swell {

// The index of one of an operator's inputs, or of one of its outputs.
using Port = size_t;

class Output {
 public:
  virtual ~Output() = default;

  // Always succeeds: the operator is not called again until its outputs have room.
  virtual void emit(Port port, Batch batch) = 0;
};

class Operator {
 public:
  virtual ~Operator() = default;

  // `batch` has at least one row. If a row cannot be computed this throws RowError, having emitted
  // and changed nothing: the caller tries smaller slices, to deliver every row before that one.
  virtual void on_batch(Port port, const Batch& batch, Output& output) = 0;
};

}  // namespace swell
