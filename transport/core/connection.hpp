// What a transport gives the link layer: frames in both directions, whole and in order. One thread
// uses a connection, and no call waits.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <vector>

#include "transport/core/frame.hpp"
#include "transport/core/wake_set.hpp"

namespace swell {

// Any call on a Connection may throw this, or Malformed. The connection is then unusable.
class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Roughly the most bytes that one receive() returns, so that they are still in cache when used.
inline constexpr size_t max_receive_bytes = size_t{512} << 10;

// All that a link sees of frames that are kept after they were sent. A resumable connection retains
// each frame until a grant acknowledges it, and one that lends a frame holds it until a grant
// releases it. Either sees grants only when the link calls receive().
struct ResumeStatus {
  bool resumable = false;     // If so, the connection never throws ConnectionLost.
  bool awaits_grant = false;  // The link should call receive() even if it has credit.
  size_t retained_frames = 0;
  uint64_t reconnects = 0;
};

class Connection {
 public:
  virtual ~Connection() = default;

  // Queues a frame, and holds its lease until it is written.
  virtual void send(Frame frame) = 0;
  // Writes what it can. True if anything moved.
  virtual bool flush() = 0;
  // The frames that were sent and are not yet written.
  virtual size_t unfinished() const = 0;

  // Appends some of the frames that have arrived. They view the connection's buffers, and may
  // outlive it. True if anything moved, even part of a frame.
  virtual bool receive(std::vector<Frame>& frames) = 0;

  // Call before sleeping. Asks to be woken when flush() can make progress and, if `for_frames`,
  // when receive() can. Returns false if the caller should not sleep.
  virtual bool arm(WakeSet& wakes, bool for_frames) = 0;

  virtual ResumeStatus resume_status() const { return {}; }

  // True if frames go through shared memory, which `transport: auto` decides for each link.
  virtual bool shares_memory() const { return false; }
};

}  // namespace swell
