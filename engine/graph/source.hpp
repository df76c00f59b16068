// Where a stream begins.
#pragma once

#include <cstdint>
#include <functional>
#include <variant>

#include "data/batch.hpp"
#include "data/error.hpp"
#include "data/event_time.hpp"
#include "data/schema.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// Why a stream ended. The numbers are part of the wire format, and rise with severity.
enum class EndReason : uint8_t { complete = 0, stopped = 1, failed = 2 };

// There is nothing to pull until that time comes, or that descriptor can be read.
struct Pending {
  Instant until = never;
  int descriptor = -1;
  Instant deadline = never;  // Its rows may be left to pile up, but not past this.
};

// Rows for one of a source's other streams, such as that of its bad rows.
struct SideOutput {
  size_t index;  // Into side_outputs().
  Batch batch;
};

// A batch has at least one row.
using Pulled = std::variant<Batch, Pending, EndReason, SideOutput, Watermark>;

// Says if anything reads the column of that name.
using ColumnTest = std::function<bool(const std::string&)>;

class Source {
 public:
  virtual ~Source() = default;

  // True if open() or pull() may wait for a disk or a pipe. It then gets a thread of its own.
  virtual bool blocks() const = 0;

  // The columns of its other streams.
  virtual std::vector<Schema> side_outputs() const { return {}; }

  // Before open(), if at all. It may give a column that nothing reads as one of TypeId::null.
  virtual void narrow(const ColumnTest& /*is_read*/) {}

  // Called once, first. Throws QueryError.
  virtual Schema open() = 0;
  // After that: what it found out about its input, as lines for the user.
  virtual std::string findings() const { return {}; }

  // Throws RowError for a bad row, once every row before it has been pulled.
  virtual Pulled pull(Instant now) = 0;

  // Called from any thread at any time, even before open(). A call that is waiting returns soon.
  // pull() then gives the rows that were already read, and ends.
  virtual void stop() = 0;

  // How much has been pulled in all, where 1 is what can pile up unread without holding its writer
  // back. A source that leaves this at 0 is never left to pile up.
  virtual double intake() const { return 0; }

  // Says that a row of the last batch is bad after all. Throws RowError, unless such rows are
  // skipped.
  virtual void reject(uint32_t /*row*/, const std::string& why) { throw RowError(why); }

  // What would have kept its late rows so far, as the end of a sentence.
  virtual std::string cure_for_lateness() const { return {}; }

  // Rows that were read and left out, with a warning. Called from any thread.
  virtual uint64_t skipped_rows() const { return 0; }
};

}  // namespace swell
