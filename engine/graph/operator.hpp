// What turns streams into other streams. One thread at a time calls an operator.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/batch.hpp"
#include "data/error.hpp"
#include "data/schema.hpp"

namespace swell {

// The index of one of an operator's inputs, or of one of its outputs.
using Port = size_t;

class Output {
 public:
  virtual ~Output() = default;

  // Always succeeds: the operator is not called again until its outputs have room.
  virtual void emit(Port port, Batch batch) = 0;

  // A row cannot be computed. True if it has been counted as bad, and the operator may go on.
  virtual bool skip(const RowError& /*error*/) { return false; }
  // The same, for a change. True if its error is to count only if the row is not deleted soon.
  virtual bool doubt(const RowError& /*error*/, int64_t /*sign*/) { return false; }
};

// Calls `run` on the batch, or else on ever smaller slices of it until each row that makes it throw
// RowError stands alone. `skip` is given that row and its error, which is thrown unless it says
// true. So the rows that are run do not depend on the size of batches.
void isolate_bad_rows(const Batch& batch, const auto& run, const auto& skip) {
  try {
    return run(batch);
  } catch (const FinalRowError&) {
    throw;
  } catch (const RowError& error) {
    if (batch.size() == 1 && skip(batch, error)) return;
    if (batch.size() == 1) throw;
  }
  const uint32_t half = batch.size() / 2;
  isolate_bad_rows(batch.slice(0, half), run, skip);
  isolate_bad_rows(batch.slice(half, batch.size() - half), run, skip);
}

// The same, for rows that an operator has made itself.
void skip_bad_rows(const Batch& batch, Output& output, const auto& run) {
  isolate_bad_rows(batch, run,
                   [&](const Batch&, const RowError& error) { return output.skip(error); });
}

class Operator {
 public:
  virtual ~Operator() = default;

  // `batch` has at least one row. If a row cannot be computed this throws RowError, having emitted
  // and changed nothing: the caller tries smaller slices, to deliver every row before that one.
  virtual void on_batch(Port port, const Batch& batch, Output& output) = 0;

  // The operator that does the work, if this one only wraps another.
  virtual Operator& unwrapped() { return *this; }
};

}  // namespace swell
