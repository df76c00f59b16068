// Where a stream ends.
#pragma once

#include "data/batch.hpp"
#include "data/schema.hpp"
#include "engine/graph/source.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// The calls come in the order below, never two at once. Any exception ends the run.
class Sink {
 public:
  virtual ~Sink() = default;

  // Checks that the rows can be written, and touches nothing outside. Throws QueryError.
  virtual void bind(const Schema& schema) = 0;

  // The query has been accepted, so the output may now be created.
  virtual void open() {}

  // The sink may hold output back until flush(), but may not keep the batch.
  virtual void write(const Batch& batch, Instant now) = 0;
  // No more rows are waiting for now.
  virtual void flush() {}

  // The sink has no rows, and may look after its output. Gives when it is to be called again.
  virtual Pending tend(Instant /*now*/) { return {}; }

  // The stream has ended, for whatever reason. When this returns, every row is safely written.
  virtual void close() {}

  // The whole query has succeeded, on every node, so the output may now look complete.
  virtual void commit() {}

  // Out of turn, from any thread: the run is being abandoned. The sink's thread is then signalled
  // until it returns, and a system call that fails with EINTR must not be tried again.
  virtual void cancel() {}
};

}  // namespace swell
