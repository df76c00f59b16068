// A receiving end of a channel, a record at a time. No call waits, and one thread makes them all.
#pragma once

#include <memory>
#include <optional>

#include "transport/core/descriptor.hpp"
#include "transport/core/wake_set.hpp"
#include "transport/shm/layout.hpp"

namespace swell::shm {

// It views the writer's pages. The reader leaves a generation once it has read past it and every
// lease on it, and on those before it, has gone. A lease may outlive the reader, on any thread.
struct Record {
  Bytes bytes;
  bool continued;
  Lease lease;
};

class Reader {
 public:
  // From Writer::add_reader(). Throws Malformed, ConnectionLost or std::system_error.
  explicit Reader(Descriptor socket);

  // The next record, if it has been published. Throws Malformed; or ConnectionLost, once all has
  // been read that a writer published before it went without closing.
  std::optional<Record> read();
  bool has_record();
  // The writer has closed, and everything has been read.
  bool ended() const;

  // Before sleeping. False if there is no need to.
  bool arm(WakeSet& wakes);

 private:
  class View;

  RecordHeader header_here() const;

  std::shared_ptr<View> view_;
  Position next_;
  uint64_t published_;  // When last looked at.
  Lease generation_;    // On the one that is being read.
  bool writer_gone_ = false;
};

}  // namespace swell::shm
