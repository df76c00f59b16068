// A receiving end of a channel, a record at a time. No call waits, and one thread makes them all.
#pragma once

#include <memory>
#include <optional>

#include "transport/core/descriptor.hpp"
#include "transport/core/wake_set.hpp"
#include "transport/shm/pages.hpp"
#include "transport/shm/records.hpp"

namespace swell::shm {

// A view of the writer's pages. The reader releases a generation once it has read past it, and no
// lease remains on that generation or an earlier one. A lease may outlive the reader, on any
// thread.
struct Record {
  Bytes bytes;
  bool continued;
  Lease lease;
};

class Reader {
 public:
  // `socket` comes from Writer::add_reader(). Throws Malformed, ConnectionLost or
  // std::system_error.
  explicit Reader(Descriptor socket);

  // The next record, if it has been published. Throws Malformed. If the writer died without
  // closing, throws ConnectionLost after the last published record.
  std::optional<Record> read();
  bool has_record();
  // Where the records lie.
  std::shared_ptr<const Pages> pages() const;
  // The writer has closed, and everything has been read.
  bool ended() const;

  // Call before sleeping. Returns false if the caller should not sleep.
  bool arm(WakeSet& wakes);

 private:
  class View;

  RecordHeader header_here() const;

  std::shared_ptr<View> view_;
  Position next_;
  uint64_t published_;  // A cached copy of the shared counter.
  Lease generation_;    // On the generation that is being read.
  bool writer_gone_ = false;
};

}  // namespace swell::shm
