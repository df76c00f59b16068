// Where a stream ends.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/batch.hpp"
#include "data/schema.hpp"
#include "engine/graph/source.hpp"
#include "transport/core/instant.hpp"

namespace swell {

class Storage;

// What a checkpoint holds of a sink.
struct Prepared {
  std::string note = {};
  std::vector<std::string> files = {};  // Names of files in the checkpoint folder. They are synced.
};

// Where a sink keeps rows until their checkpoint is complete.
struct Staging {
  Storage& storage;
  std::string prefix;  // What the names of the sink's files start with.
};

// The calls come in the order below, never two at once. Any exception ends the run.
class Sink {
 public:
  virtual ~Sink() = default;

  // After bind(): a column that says when each row was made, in nanoseconds since 1970.
  virtual std::optional<size_t> birth_column() const { return std::nullopt; }

  // Checks that the rows can be written, and touches nothing outside. Throws QueryError.
  virtual void bind(const Schema& schema) = 0;

  // For a dry run that would go on from a checkpoint: throws if open() would refuse what is already
  // in the output.
  virtual void check_output() const {}

  // Only with checkpoints. `note` is that of the last complete one, or empty, and open() finishes
  // that one's commit.
  virtual void recover(const std::string& /*note*/, const Staging& /*staging*/) {}

  // The query has been accepted, so the output may now be created.
  virtual void open() {}

  // The sink may hold output back until flush(), but may not keep the batch.
  virtual void write(const Batch& batch, Instant now) = 0;
  // No more rows are waiting for now.
  virtual void flush() {}

  // The sink has no rows, and may look after its output. Gives when it is to be called again.
  virtual Pending tend(Instant /*now*/) { return {}; }

  // Before close(), if a failure has cut the stream short.
  virtual void note_failure() {}
  // The stream has ended, for whatever reason. When this returns, every row is safely written.
  virtual void close() {}

  // Only with checkpoints, after flush() or close(). Makes the rows so far safe from a crash.
  virtual Prepared prepare(uint64_t /*epoch*/) { return {}; }
  // What was prepared up to that epoch is in a complete checkpoint, so it may be shown.
  virtual void commit(uint64_t /*epoch*/) {}
  // After the commit of a run's last checkpoint. The next run may be long in coming.
  virtual void suspend() {}

  // The whole query has succeeded, on every node, so the output may now look complete.
  virtual void succeed() {}

  // Out of turn, from any thread: the run is being abandoned. The sink's thread is then signalled
  // until it returns, and a system call that fails with EINTR must not be tried again.
  virtual void cancel() {}
};

}  // namespace swell
