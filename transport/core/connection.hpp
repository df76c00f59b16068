// What a transport gives the link layer: frames in both directions, whole and in order. One thread
// uses a connection, and no call waits.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <vector>

#include "transport/core/frame.hpp"
#include "transport/core/wake_set.hpp"

namespace swell {

// Any call may throw this, or Malformed. The connection is then of no more use.
class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// About the most that one receive() gives, so that it is still in cache when it is used.
inline constexpr size_t max_receive_bytes = size_t{512} << 10;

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

  // Before sleeping: asks to be woken when flush() can move, and if `for_frames`, when receive()
  // can. False if it is already known that one can.
  virtual bool arm(WakeSet& wakes, bool for_frames) = 0;

  // True if it may break, lose frames and be replaced, and so never throws ConnectionLost.
  virtual bool resumable() const { return false; }
  // Goes over to a replacement, if one has come. If so, all that was under way has been dropped.
  virtual bool renew() { return false; }

  // Which way `transport: auto` went.
  virtual bool shares_memory() const { return false; }
};

}  // namespace swell
