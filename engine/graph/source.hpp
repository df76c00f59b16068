// Where a stream begins.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "data/batch.hpp"
#include "data/error.hpp"
#include "data/event_time.hpp"
#include "data/schema.hpp"
#include "engine/graph/saveable.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// Why a stream ended. The numbers are part of the wire format, and rise with severity.
enum class EndReason : uint8_t { complete = 0, stopped = 1, failed = 2 };

// There is nothing to pull until the time `until` comes, or `descriptor` can be read.
struct Pending {
  Instant until = never;
  int descriptor = -1;
  Instant deadline = never;  // The source may be left unread to gather a wave, but not past this.
  bool has_moved = false;    // Its position has changed with no row, so a checkpoint is wanted.
};

// Rows for one of a source's other streams, such as that of its bad rows.
struct SideOutput {
  size_t index;  // 0 for the first stream after the source's own.
  Batch batch;
};

// A batch has at least one row.
using Pulled = std::variant<Batch, Pending, EndReason, SideOutput, Watermark>;

// The input that waits for a source. What cannot be known is absent.
struct Backlog {
  std::optional<uint64_t> rows = {};
  std::optional<uint64_t> bytes = {};
  std::optional<Duration> lag = {};  // Where the source's watermark would not tell it.
};

class Source : public Saveable {
 public:
  // Throws RowError for a bad row, once every row before it has been pulled.
  virtual Pulled pull(Instant now) = 0;

  // Called from any thread at any time. A call that is waiting returns soon. pull() then gives the
  // rows that were already read, and ends.
  virtual void stop() = 0;

  // How much has been pulled in all, where 1 is what can pile up unread without holding the writer
  // back. A source that leaves this at 0 is never left unread to gather a wave.
  virtual double intake() const { return 0; }

  // Called from any thread, but never during another call of the source's own thread.
  virtual Backlog backlog(Instant /*now*/) { return {}; }

  // Rows that were read and left out, with a warning. Called from any thread.
  virtual uint64_t skipped_rows() const { return 0; }

  // What it remembers of its rows, which counts against `state_limit`.
  virtual size_t state_bytes() const { return 0; }

  // A barrier is due. False while the source holds rows that it has read, which save() could not
  // describe. It then reads no more until it is saved, and is pulled and asked again.
  virtual bool can_save() { return true; }
  // The checkpoint of a save() is complete. Called once for each, in their order.
  virtual void commit() {}
  // The whole query has succeeded, on every node. Called from any thread, after the last pull().
  virtual void succeed() {}
};

}  // namespace swell
